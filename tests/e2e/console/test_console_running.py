"""Running commands in the real console: their time and output, killing them, and `:`."""

import os
import re
import signal
import time
from pathlib import Path

from box import eventually
from processes import every_backend, script, states_of, unique_sleep, use
from tmux import Tmux

SECRET = "hunter2-correct-horse"
WAIT_FOR = """
    import os, sys, time
    def wait_for(name):
        sys.stdout.flush()
        for _ in range(3000):
            if os.path.exists(name):
                return
            time.sleep(0.02)
"""


def start(box, line, **options):
    box.configure("autonomy: contained\n")
    child = box.start("run", "-c", line, **options)
    wait_until_running(box)
    return child


def wait_until_running(box):
    eventually(lambda: box.json("audit", "--outcome", "running"), "the start")


def watch(console):
    console.wait_for("● run")
    console.press("j")
    console.wait_for("Live output")


def live_files(box):
    return sorted(path for path in box.root.rglob("live/*"))


def published(box):
    return b"".join(path.read_bytes() for path in live_files(box) if path.suffix == ".tail")


def run_here(console, line):
    console.wait_for("Pending")
    console.press(":")
    console.wait_for("Run:")
    console.enter(line)


def children_of(box, pid):
    return box.execute(["pgrep", "-P", pid]).stdout.split()


def test_output_is_followed_by_a_console_that_opens_mid_run(each_box):
    box = each_box
    source = "    print('first'); wait_for('a'); print('second'); wait_for('b')\n"
    child = start(box, script(box, WAIT_FOR + source))
    assert [path.name for path in live_files(box)] == ["1"]
    with Tmux(box) as console:
        watch(console)
        assert "┃ second" not in console.wait_for("┃ first")
        box.write("a")
        console.wait_for("┃ first", "┃ second", "Live output")
        box.write("b")
        assert box.finish(child).stdout == "first\nsecond\n"
        assert "Live output" not in console.wait_for("exit status 0", "┃ second")
    assert live_files(box) == []


def test_elapsed_time_leaves_out_the_wait(box):
    asked_at = time.monotonic()
    box.start("run", "-c", f"touch a; {unique_sleep()}")
    [request] = box.pending()
    time.sleep(3)
    waited = time.monotonic() - asked_at
    box.bailiff("approve", str(request["id"]))
    wait_until_running(box)
    time.sleep(2)
    with Tmux(box) as console:
        watch(console)
        shown = int(re.search(r"running for (\d+)", console.wait_for("running for"))[1])
        assert 2 <= shown <= time.monotonic() - asked_at - waited


def test_hostile_output_is_masked_on_disk_and_escaped_on_screen(each_box):
    box = each_box
    box.env["API_TOKEN"] = SECRET
    box.write("secret", SECRET)
    source = r"""
    secret = open('secret').read()
    os.write(1, b'\x1b[2J\x1b]0;owned\x07 a\rb \xe2\x80\xae \xff\nhalf ' + secret[:12].encode())
    wait_for('a'); print(secret[12:], 'whole'); wait_for('b')
"""
    start(box, script(box, WAIT_FOR + source))
    with Tmux(box) as console:
        watch(console)
        console.wait_for(r"\x1b[2J\x1b]0;owned", r"\u{202e}", r"\xff", "┃ half")
        assert "owned" not in console.variable("pane_title")
        assert published(box).endswith(b"half ")
        box.write("a")
        console.wait_for("┃ half [masked] whole")
        assert b"hunter" not in published(box)


def test_a_flood_is_followed_in_bounded_memory(box):
    source = """
    wait_for('a')
    for _ in range(4000):
        os.write(1, b'some words on a line\\n' * 3000)
    print('the end'); wait_for('b')
"""
    box.configure("autonomy: contained\n")
    with Tmux(box) as console:
        run_here(console, script(box, WAIT_FOR + source))
        console.wait_for("Live output")
        box.write("a")
        console.wait_for("┃ the end", "last lines")
        assert len(published(box)) <= 8192
        for pid in [console.program(), *children_of(box, console.program())]:
            peak_kb = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
            assert int(peak_kb) < 50_000


def test_a_killed_requester_leaves_no_output_behind(box):
    child = start(box, f"echo begun; {unique_sleep()}")
    with Tmux(box) as console:
        watch(console)
        console.wait_for("┃ begun")
        assert published(box) == b"begun\n"
        child.kill()
        console.wait_for("✗ gone")
    assert live_files(box) == []


@every_backend
def test_kill_ends_the_whole_tree_and_tells_the_requester(each_box, backend):
    box = each_box
    use(box, backend)
    sleep = unique_sleep()
    child = box.start("run", "-c", f"trap '' TERM; setsid {sleep} & {sleep}")
    box.approve_if_asked(child)
    eventually(lambda: len(states_of(sleep)) == 2, "both processes")
    with Tmux(box) as console:
        watch(console)
        console.press("x")
        console.wait_for("Kill #1")
        console.press("n", "x")
        console.wait_for("Kill #1")
        assert len(states_of(sleep)) == 2
        console.press("y")
        result = box.finish(child)
        console.wait_for("stopped by the owner")
    assert (result.returncode, states_of(sleep)) == (128 + signal.SIGTERM, [])
    assert "bailiff: stopped by the owner\n" in result.stderr
    [record] = box.json("audit")
    assert (record["outcome"], record["notes"]) == ("interrupted", ["stopped by the owner"])


def test_kill_frees_a_run_whose_reader_has_stalled(box):
    child = start(box, "head -c 100000 /dev/zero; touch finished")
    eventually(box.path("finished").exists, "the command's end")
    with Tmux(box) as console:
        watch(console)
        console.press("x", "y")
        console.wait_for("stopped by the owner")
    assert box.finish(child).returncode == 128 + signal.SIGTERM


def test_a_typed_command_goes_through_the_pipeline(each_box):
    box = each_box
    box.write("notes.txt")
    with Tmux(box, size=(80, 24)) as console:
        run_here(console, "ls")
        console.wait_for("exit status 0", "┃ notes.txt")
        run_here(console, "rm -v notes.txt")
        console.ready("Pending (1)", "$ rm -v notes.txt")
        assert box.path("notes.txt").exists()
        console.press("o")
        console.wait_for("┃ removed 'notes.txt'")
        eventually(lambda: not children_of(box, console.program()), "the children to be reaped")
    answers = [(record["command"], record["answered_by"]) for record in box.json("audit")]
    assert answers == [("ls", "policy"), ("rm -v notes.txt", "console")]


def test_a_paste_fills_the_prompt_and_runs_nothing(box):
    with Tmux(box) as console:
        console.wait_for("No requests yet")
        for bracketed in (True, False):
            console.press(":")
            console.paste("echo pasted\n", bracketed)
            console.wait_for("Run: echo pasted")
            console.press("Escape")
            console.wait_until(lambda shown: "Run:" not in shown, "the prompt to close")
        run_here(console, "echo typed")
        console.wait_for("┃ typed")
    assert [record["command"] for record in box.json("audit")] == ["echo typed"]


def test_a_broken_config_shows_in_the_status_line(box):
    with Tmux(box) as console:
        console.wait_for("No requests yet")
        box.configure("autonomy: reckless\n")
        run_here(console, "ls")
        console.wait_for("Not run: ", "config.yaml")
        assert children_of(box, console.program()) == []


def test_a_typed_command_ends_with_the_console(box):
    for quits in (True, False):
        sleep = unique_sleep()
        with Tmux(box, name=f"quits-{quits}") as console:
            run_here(console, sleep)
            eventually(lambda: states_of(sleep), "the command")  # noqa: B023
            if quits:
                console.press("q")
            else:
                os.kill(console.program(), signal.SIGKILL)
            eventually(lambda: box.json("audit")[-1]["outcome"] == "interrupted", "the record")
            assert states_of(sleep) == []


def test_the_demo_runs_a_typed_command_on_its_scratch_home(box):
    scratch = box.mkdir(box.root / "scratch")
    with Tmux(box, "bailiff demo", env={"TMPDIR": scratch}) as console:
        console.wait_for("Pending")
        run_here(console, "pwd")
        console.wait_for("$ pwd", "exit status 0", "bailiff-demo-")
        run_here(console, unique_sleep())
        console.wait_for("Live output")
        console.press("q")
        console.wait_for("scratch project has been removed")
    assert (list(scratch.iterdir()), box.json("audit")) == ([], [])
