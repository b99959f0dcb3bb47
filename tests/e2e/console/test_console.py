"""The real console, driven through tmux."""

import os
import re
import signal
import time
from pathlib import Path

import pytest
from box import eventually
from tmux import Tmux

FIRST_RUN = "No requests yet"


def ask(box, line, *flags):
    return box.start("run", *flags, "-c", line)


def ask_to_remove(box, name="notes.txt"):
    box.write(name)
    return ask(box, f"rm {name}")


def status_of(pid, field):
    return re.search(rf"^{field}:\s+(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def test_a_safe_command_runs_at_once_and_a_change_waits_for_once(each_box):
    box = each_box
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN, "bailiff run -c")
        assert box.bailiff("run", "-c", "ls").returncode == 0
        console.wait_until(lambda shown: re.search(r"✓ 0 +ls ", shown), "ls under Recent")

        box.write("notes.txt")
        child = ask(box, "rm notes.txt", "--reason", "Tidy up")
        shown = console.ready("Pending (1)", "CAUTION", "$ rm notes.txt", "Tidy up", "refused in")
        assert re.search(r"\+ write +~/project", shown)
        assert console.variable("pane_title") == "(1) bailiff"
        assert console.variable("window_bell_flag") == "1"
        assert box.path("notes.txt").exists()

        console.press("o")
        assert box.finish(child).returncode == 0
        console.wait_until(lambda shown: re.search(r"✓ 0 +rm notes.txt", shown), "rm under Recent")
    assert not box.path("notes.txt").exists()
    record = box.json("audit")[-1]
    assert (record["answered_by"], record["scope"]) == ("console", "once")
    assert box.json("grants") == []


@pytest.mark.parametrize("scope", ["session", "permanent"])
def test_a_lasting_answer_remembers_what_it_showed(each_box, scope):
    box = each_box
    with Tmux(box) as console:
        child = ask_to_remove(box)
        shown = console.ready("$ rm notes.txt", "Remember")
        console.press(scope[0])
        if scope == "permanent":
            console.wait_for("until you revoke it")
            assert box.json("grants") == []
            console.press("y")
        assert box.finish(child).returncode == 0
    [grant] = box.json("grants")
    assert grant["scope"] == scope
    assert grant["pattern"] in shown.split("Remember")[1]
    box.write("notes.txt")
    elsewhere = box.bailiff("run", "--wait", "0", "--session", "other", "-c", "rm notes.txt")
    assert elsewhere.returncode == (0 if scope == "permanent" else 126)
    box.write("notes.txt")
    assert box.bailiff("run", "--wait", "0", "-c", "rm notes.txt").returncode == 0


def test_a_denial_carries_its_message(each_box):
    with Tmux(each_box) as console:
        child = ask_to_remove(each_box)
        console.ready("$ rm notes.txt")
        console.press("d")
        console.wait_for("Message")
        console.enter("so keep those notes")
        result = each_box.finish(child)
        console.wait_for("✗ deny")
    assert result.returncode == 126
    assert "so keep those notes" in result.stderr
    assert each_box.path("notes.txt").exists()


def test_an_escalation_needs_a_typed_yes(each_box):
    each_box.write("~/.ssh/id_test", "stand-in\n")
    with Tmux(each_box) as console:
        child = ask(each_box, "cat ~/.ssh/id_test")
        console.ready("DANGEROUS", "Escalated")
        console.press("o")
        console.wait_for("Type yes to allow")
        console.enter("y")
        console.wait_for("Type yes in full")
        assert len(each_box.json("pending")) == 1
        console.enter("yes")
        assert each_box.finish(child).stdout == "stand-in\n"


@pytest.mark.parametrize(("text", "bracketed"), [("o", True), ("ops\nyes\nq", False)])
def test_a_paste_never_answers(box, text, bracketed):
    with Tmux(box) as console:
        child = ask_to_remove(box)
        console.ready("$ rm notes.txt")
        console.paste(text, bracketed)
        console.ready("Pasted text never answers")
        assert len(box.json("pending")) == 1
        console.press("o")
        assert box.finish(child).returncode == 0


def test_two_consoles_stay_in_step(box):
    with Tmux(box) as one, Tmux(box, name="other") as other:
        child = ask_to_remove(box)
        other.ready("$ rm notes.txt")
        other.press("d")
        other.wait_for("Message")
        one.ready("$ rm notes.txt")
        one.press("o")
        assert box.finish(child).returncode == 0
        other.wait_for("no longer waiting", "✓ 0")


def test_a_request_whose_process_dies_leaves_the_queue(box):
    with Tmux(box) as console:
        child = ask_to_remove(box)
        console.wait_for("Pending (1)")
        child.kill()
        console.wait_for("Nothing is waiting", "✗ gone")


def test_hostile_text_is_shown_and_not_obeyed(box):
    with Tmux(box) as console:
        ask(box, "touch 'a\x1b]2;owned\x07\r\u202eb' 漢字")
        console.wait_for(r"a\x1b]2;owned\x07\r\u{202e}b' 漢字")
        assert console.variable("pane_title") == "(1) bailiff"


def test_a_long_command_scrolls_and_its_diff_stays_in_sight(box):
    with Tmux(box, size=(80, 24)) as console:
        ask(box, "echo hello" + " " * 1200 + "; touch hidden")
        assert "touch hidden" not in console.wait_for("the command goes on", "+ write", "q quit")
        console.press("Space")
        console.wait_for("▲", "touch hidden", "+ write")


def test_it_follows_the_window_size(box):
    with Tmux(box) as console:
        child = ask_to_remove(box)
        console.wait_for("$ rm notes.txt")
        console.resize(30, 8)
        console.ready("Too small")
        console.press("o")
        for columns, rows in [(200, 50), (80, 24)]:
            console.resize(columns, rows)
            console.wait_until(lambda shown: len(shown.splitlines()[1]) == columns, "the new width")
            console.ready("$ rm notes.txt", "Remember", "q quit")
        assert len(box.json("pending")) == 1
        console.press("o")
        assert box.finish(child).returncode == 0


@pytest.mark.parametrize(
    ("prefix", "colours"), [("", "rich"), ("TERM=screen", "basic"), ("NO_COLOR=1", None)]
)
def test_it_uses_the_colours_that_it_may(box, prefix, colours):
    with Tmux(box, f"{prefix} bailiff") as console:
        ask_to_remove(box)
        console.wait_for("CAUTION", "q quit")
        shown = console.screen(colours=True)
    assert ("38;5;" in shown) == (colours == "rich")
    assert bool(re.search(r"\x1b\[3[0-7]m", shown)) == (colours == "basic")


def test_a_locale_without_utf8_gets_ascii(box):
    with Tmux(box, "LC_ALL=C bailiff") as console:
        ask(box, "touch é")
        assert console.wait_for(r"$ touch \u{00e9}", "+- Queue").isascii()


def test_an_idle_console_sleeps(box):
    assert box.bailiff("run", "-c", "ls").returncode == 0
    with Tmux(box) as console:
        console.wait_for("All clear")
        pid = console.program()
        time.sleep(0.5)
        before = status_of(pid, "voluntary_ctxt_switches")
        time.sleep(2.2)
        assert status_of(pid, "voluntary_ctxt_switches") == before
        assert status_of(pid, "State") == "S"


@pytest.mark.parametrize(
    ("ending", "status"),
    [("q", 0), ("C-c", 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGABRT, 134)],
)
def test_the_terminal_is_restored(box, ending, status):
    # Under sh, which unlike an interactive bash does not repair the terminal itself.
    script = (
        "ulimit -c 0; trap : INT; before=$(stty -g); bailiff; status=$?;"
        " [ $before = $(stty -g) ] && echo same $status"
    )
    with Tmux(box, f"sh -c '{script}'") as console:
        console.wait_for(FIRST_RUN)
        if isinstance(ending, str):
            console.press(ending)
        else:
            os.kill(int(box.execute(["pgrep", "-P", console.program()]).stdout), ending)
        console.wait_for(f"same {status}")
        assert console.variable("alternate_on") == "0"
        assert console.variable("cursor_flag") == "1"
        assert console.variable("mouse_any_flag") == "0"


def test_ctrl_z_gives_the_terminal_back_until_fg(box):
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN)
        console.press("C-z")
        console.wait_for("Stopped")
        assert console.variable("alternate_on") == "0"
        assert console.variable("mouse_any_flag") == "0"
        child = ask_to_remove(box)
        console.shell("fg")
        console.ready("$ rm notes.txt")
        assert console.variable("mouse_any_flag") == "1"
        console.press("o")
        assert box.finish(child).returncode == 0


def has_ended(pid):
    try:
        return status_of(pid, "State") == "Z"
    except OSError:
        return True


def test_a_stopped_console_can_be_killed(box):
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN)
        pid = console.program()
        console.press("C-z")
        console.wait_for("Stopped")
        assert not has_ended(pid)
        console.shell("kill %1")
        # Not by bash's own report, which sometimes misses the end of a job that was stopped.
        eventually(lambda: has_ended(pid), "the console to end")


def test_it_ends_when_its_terminal_goes(box):
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN)
        pid = console.program()
    eventually(lambda: has_ended(pid), "the console to end")


def test_it_says_when_there_is_no_terminal(box):
    result = box.bailiff()
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "needs a terminal" in result.stderr


@pytest.mark.parametrize("kind", ["no-such-terminal", "dumb"])
def test_it_says_when_it_cannot_draw(box, kind):
    with Tmux(box, f"TERM={kind} bailiff; echo status $?") as console:
        console.wait_for(f"terminal of type '{kind}'", "status 1")
