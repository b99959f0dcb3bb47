"""`bailiff demo`, played as a newcomer would."""

import os
import re
import signal
from pathlib import Path

import pytest
from box import eventually
from tmux import Tmux


def start_demo(box):
    return Tmux(box, "bailiff demo", env={"TMPDIR": box.outside})


def processes_within(directory):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(str(directory)):
                found.append(link.parent.name)
        except OSError:
            pass  # it has just ended, or is another user's
    return found


def test_the_tour_from_start_to_end(each_box):
    box = each_box
    with start_demo(box) as console:
        shown = console.ready("Pending (4)", "$ rm notes.txt", "Press s")
        for row in (r"✓ 0 +ls", r"✓ 0 +grep", r"✗ block +cat", r"UNKNOWN +\./", "DANGEROUS +cat"):
            assert re.search(row, shown), shown
        console.press("s")
        console.ready("$ sort", "+ write")
        console.press("o")
        console.ready("$ ./scripts/seed")
        console.press("o")
        console.ready("$ cat ~/.aws/credentials")
        console.press("d")
        console.wait_for("Message")
        console.enter("no secrets")
        console.wait_for("$ sh fix.sh", "Press v")
        console.press("v")
        console.ready("1 added, 1 modified, 1 deleted", "+from discounts")
        [legacy] = box.outside.glob("*/shop/src/legacy.py")
        console.press("a", "y")
        console.wait_for("Applied #")
        assert not legacy.exists()
        console.wait_for("Tools (1 draft)", "Press 2 to review it")
        console.wait_until(lambda shown: re.search(r"✓ 0 +rm debug.log", shown), "the second rm")
        [report] = box.outside.glob("*/reports/cheapest.csv")
        assert report.read_text() == "strainer,5\nmug,8\ncosy,12\n"
        console.press("j", "j", "j", "j")
        console.wait_for("┃ The sandbox stopped it.")
        console.press("2")
        console.ready("by-price", "Press a")
        console.press("a", "y")
        console.wait_for("Pending (1)")
        console.press("1", "Escape")
        console.ready("TRIAL  by-price")
        console.press("o")
        console.wait_for("Press 2 to see why")
        console.press("j", "j")
        console.wait_for("┃ strainer,5")
        console.press("2")
        console.ready("Demoted", "Widens", "Press d")
        console.press("d")
        console.wait_for("The agent has finished")
        console.press("q")
        console.wait_for("./dev install", "bailiff setup claude", "bailiff doctor")
    assert list(box.outside.iterdir()) == []
    assert not box.state.exists()


def test_history_has_its_own_advice(box):
    with start_demo(box) as console:
        console.ready("$ rm notes.txt", "Press s")
        console.press("4")
        console.wait_for("All requests", "Every request is recorded here")
        console.press("q")
        console.wait_for("bailiff doctor")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_leaving_early_leaves_nothing_behind(box, ending):
    box.configure("not: [valid")  # the owner's settings play no part
    with start_demo(box) as console:
        console.wait_for("$ rm notes.txt")
        assert processes_within(box.outside)
        os.kill(console.program(), ending)
        console.wait_for("bailiff doctor")
        assert processes_within(box.outside) == []
        assert list(box.outside.iterdir()) == []


def test_the_agent_does_not_outlive_a_killed_demo(box):
    with start_demo(box) as console:
        console.wait_for("$ rm notes.txt")
        os.kill(console.program(), signal.SIGKILL)
        eventually(lambda: not processes_within(box.outside), "the agent to end")


def test_it_needs_a_terminal(box):
    result = box.bailiff("demo", env={"TMPDIR": str(box.outside)})
    assert result.returncode == 1
    assert "needs a terminal" in result.stderr
    assert list(box.outside.iterdir()) == []
