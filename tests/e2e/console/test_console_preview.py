"""Previewing, applying and undoing in the real console."""

import re
import time

from box import eventually
from tmux import Tmux

FIX = "sed -i s/two/TWO/ a.txt; echo new > b.txt; rm c.txt; echo fixed; exit 3\n"


def ask(box, script, *flags, line="sh fix.sh"):
    box.write("a.txt", "one\ntwo\nthree\n")
    box.write("c.txt", "old\n")
    box.write("fix.sh", script)
    child = box.start("run", *flags, "-c", line)
    box.pending()
    return child


def open_preview(console, *texts):
    console.wait_for("v preview")
    console.press("v")
    return console.ready("Preview of #1", *texts)


def contents(box):
    return {path.name: path.read_text() for path in box.workspace.glob("*.txt")}


def test_preview_apply_and_undo_on_a_small_plain_screen(each_box):
    box = each_box
    child = ask(box, FIX)
    before = contents(box)
    with Tmux(box, size=(80, 24), env={"NO_COLOR": "1"}) as console:
        shown = open_preview(console, "1 added, 1 modified, 1 deleted", "fixed")
        assert re.search(r"status 3", shown), shown
        for hint in ("a apply", "o once", "d deny", "Esc back", "n file"):
            assert hint in shown.splitlines()[-1]
        console.press("n")
        console.wait_for("file 1 of 3: a.txt", "-two", "+TWO")
        assert contents(box) == before
        console.press("a")
        console.wait_for("Apply #1")
        console.press("y")
        console.wait_for("Applied #1: 3 paths")
        result = box.finish(child)
        assert (result.returncode, result.stdout) == (3, "fixed\n")
        assert contents(box) == {"a.txt": "one\nTWO\nthree\n", "b.txt": "new\n"}

        console.press("4")
        console.wait_for("u undo")
        console.press("u")
        console.ready("Press u again", "applied")
        console.press("u")
        console.wait_for("Undo #1")
        console.press("y")
        console.wait_for("Undid #1", "undone")
        assert contents(box) == before


def test_a_conflict_names_the_file_and_a_second_preview_applies(box):
    ask(box, FIX)
    with Tmux(box) as console:
        open_preview(console, "+TWO")
        box.write("a.txt", "mine\ntwo\n")
        console.press("a", "y")
        console.wait_until(lambda shown: re.search(r"Not applied.*a\.txt", shown), "the conflict")
        assert contents(box) == {"a.txt": "mine\ntwo\n", "c.txt": "old\n"}
        console.press("r")
        console.ready(" mine")
        console.press("a", "y")
        console.wait_for("Applied #1")
        assert box.path("a.txt").read_text() == "mine\nTWO\n"


def test_an_escalation_and_a_protected_name_each_take_a_typed_yes(box):
    ask(box, "mkdir .claude; echo '{}' > .claude/settings.json\n", line="sh fix.sh; chmod 666 a.txt")
    with Tmux(box) as console:
        open_preview(console, "DANGEROUS", "settings.json")
        console.paste("ayes\n", bracketed=True)
        console.ready("Pasted text never answers")
        console.press("a")
        console.wait_for("Type yes to apply #1")
        console.enter("yes")
        console.wait_for("these protected names", "Protected", ".claude/settings.json")
        assert not box.path(".claude").exists()
        console.enter("yes")
        console.wait_for("Applied #1")
        assert box.path(".claude/settings.json").read_text() == "{}\n"


def test_an_escalation_without_a_protected_name_takes_one_yes(box):
    ask(box, "echo new > made.txt\n", line="sh fix.sh; chmod 666 a.txt")
    with Tmux(box) as console:
        open_preview(console, "DANGEROUS", "made.txt")
        console.press("a")
        console.wait_for("Type yes to apply #1")
        console.enter("yes")
        console.wait_for("Applied #1")
        assert box.path("made.txt").read_text() == "new\n"


def test_a_slow_preview_holds_its_request_and_leaves_the_console_alive(box):
    with Tmux(box) as console:
        console.wait_for("No requests yet")
        began = time.monotonic()
        child = ask(box, "sleep 60\n", "--wait", "4")
        open_preview(console, "Previewing")
        box.start("run", "-c", "touch later")
        console.wait_for("Pending (2)", "Previewing")
        time.sleep(max(0, began + 4.5 - time.monotonic()))
        console.press("Escape")
        console.wait_for("Queue", "touch later")
        open_preview(console, "Previewing")
        console.press("d")
        console.wait_for("Message")
        console.enter("too slow")
        console.wait_for("Denied #1", "Queue")
        assert "too slow" in box.finish(child).stderr


def test_many_files_long_lines_and_hostile_text(box):
    script = r"""
        printf '\033]2;owned\007 back\\slash\n%0200dTAIL\n' 0 > "$(printf 'a\033[2Jb')"
        for i in $(seq 1000 2999); do echo "line $i" > f$i; done
    """
    child = ask(box, script)
    with Tmux(box, size=(80, 24)) as console:
        open_preview(console, "2001 added")
        console.press("n")
        console.wait_for("file 1 of 2001", r"a\x1b[2Jb", r"+\x1b]2;owned", r"back\slash", "TAIL")
        assert "owned" not in console.variable("pane_title")
        assert re.search(r"\x1b\[38;5;35m\+line 1000", console.screen(colours=True))
        console.press("w")
        console.wait_until(lambda shown: "TAIL" not in shown, "the cut line")
        console.press(*["Right"] * 7)
        console.wait_for("TAIL")
        console.press("w", "G")
        console.wait_for("+line 2999", " end ")
        console.press("g", "n", "n", "n", "N")
        console.wait_for("file 2 of 2001: f1000")
        console.tmux("send-keys", "-l", "\033[<65;10;10M" * 2)
        console.wait_for("file 3 of 2001: f1001")
        console.press("?")
        console.wait_for("Go to the next file")
        console.press("Escape")
        console.ready("o once")
        console.press("o")
        console.wait_for("Allowed once: #1")
        assert box.finish(child).returncode == 0


def test_a_backend_without_overlays_says_so(box):
    child = ask(box, FIX, "--backend", "landlock")
    with Tmux(box) as console:
        open_preview(console, "No preview", "landlock")
        console.press("a")
        console.wait_for("There is no preview to apply")
        assert child.poll() is None


def test_history_opens_a_stored_preview_and_restores_a_removal(box):
    box.configure("autonomy: contained\n")
    box.write("src/main.c", "int main;\n")
    assert box.bailiff("preview", "-c", "echo seen > b.txt").returncode == 0
    assert box.bailiff("run", "-c", "rm -r src").returncode == 0
    with Tmux(box) as console:
        console.wait_for("Recent")
        console.press("4")
        console.ready("$ rm -r src", "kept", "u undo")
        console.press("u", "y")
        eventually(box.path("src/main.c").exists, "the removed file")
        console.wait_for("Undid #2")
        console.press("j")
        console.wait_for("previewed")
        open_preview(console, "+seen")
        console.press("a", "y")
        console.wait_for("Applied #1", "All requests")
        assert box.path("b.txt").read_text() == "seen\n"
