"""Narrowing, trust, missed requests and marks, in the real console under tmux."""

import re

from tmux import Tmux, untick

WRITE_BOTH = "touch inside.txt; touch ~/out/outside.txt"


def ask(box, line, *flags):
    return box.start("run", *flags, "-c", line)


def status_unasked(box, line, *flags):
    return box.bailiff("run", "--wait", "0", *flags, "-c", line).returncode


def ask_to_write_both(box):
    box.mkdir("~/out")
    return ask(box, WRITE_BOTH, "--write", box.path("~/out"))


def test_a_request_that_is_not_narrowed_gets_everything(box):
    with Tmux(box) as console:
        child = ask_to_write_both(box)
        console.ready("$ touch inside.txt")
        console.press("e", "o")
        assert "withheld" not in box.finish(child).stderr
    assert box.path("inside.txt").exists() and box.path("~/out/outside.txt").exists()


def test_unticking_the_workspace_makes_it_read_only(each_box):
    box = each_box
    with Tmux(box) as console:
        child = ask_to_write_both(box)
        console.ready("$ touch inside.txt")
        console.press("e")
        untick(console, "~/project")
        console.wait_for("withheld", "read ~/project")
        console.press("o")
        result = box.finish(child)
        console.wait_for("narrowed")
    assert f"the owner withheld write {box.path('.').resolve()}" in result.stderr
    assert not box.path("inside.txt").exists() and box.path("~/out/outside.txt").exists()
    ran_with = box.json("audit")[-1]["capabilities"]
    assert ran_with["preset"] == "read-only"
    assert str(box.path(".").resolve()) not in ran_with["write"]
    assert box.bailiff("audit", "verify").returncode == 0


def test_a_grant_stores_only_what_was_left(each_box):
    box = each_box
    with Tmux(box) as console:
        child = ask_to_write_both(box)
        console.ready("$ touch inside.txt")
        console.press("e")
        untick(console, "~/out/outside.txt")
        console.wait_for("Not like this")
        console.press("o")
        assert len(box.pending()) == 1
        untick(console, "~/out")
        console.wait_for("Runs with")
        console.press("s")
        assert box.finish(child).returncode != 0
    assert box.path("inside.txt").exists() and not box.path("~/out/outside.txt").exists()
    assert [grant["capabilities"]["write"] for grant in box.json("grants")] == [["${WORKSPACE}"]]
    assert status_unasked(box, "touch other.txt") == 0
    assert status_unasked(box, "touch ~/out/outside.txt") == 126


def test_a_tightened_pattern_covers_only_the_exact_words(each_box):
    box = each_box
    with Tmux(box, size=(80, 24)) as console:
        child = ask(box, "touch a; touch b")
        console.ready("$ touch a")
        console.press("e")
        untick(console, "with any arguments")
        console.wait_for("only the exact words")
        console.press("p", "y")
        assert box.finish(child).returncode == 0
    assert [grant["pattern"] for grant in box.json("grants")] == ["touch a", "touch b"]
    assert (status_unasked(box, "touch b"), status_unasked(box, "touch c")) == (0, 126)


def test_trust_settles_what_it_covers_and_nothing_else(each_box):
    box = each_box
    with Tmux(box) as console:
        first = ask(box, "touch a")
        console.ready("$ touch a")
        second, outside = ask(box, "mkdir b"), ask(box, "touch ~/c")
        console.wait_for("Pending (3)")
        console.press("t")
        console.wait_for("Trust this workspace", "Will run", "Will ask")
        assert box.json("grants") == []
        console.press("y")
        assert box.finish(first).returncode == 0 and box.finish(second).returncode == 0
        console.ready("Pending (1)", "$ touch ~/c")
        console.press("d", "Enter")
        assert box.finish(outside).returncode == 126
    assert [grant["pattern"] for grant in box.json("grants")] == ["(trusted workspace)"]


def test_a_missed_request_outlasts_the_console_and_can_be_granted(each_box):
    box = each_box
    for line in ["mkdir never", "touch a", "touch a", "touch a"]:
        assert status_unasked(box, line) == 126
    with Tmux(box) as console:
        assert re.search(r"touch a +3x \d", console.wait_for("Missed (2)"))
        console.press("j")
        console.ready("$ touch a", "Remember")
        console.press("s")
        console.wait_for("Missed (1)", "$ mkdir never")
        assert not box.path("a").exists()
        assert status_unasked(box, "touch a") == 0
        console.press("x")
        console.wait_for("Dismissed")
    with Tmux(box, name="again") as console:
        assert "Missed" not in console.wait_for("Recent")
    assert status_unasked(box, "mkdir never") == 126
    assert box.bailiff("audit", "verify").returncode == 0


def test_marked_requests_are_answered_together(each_box):
    box = each_box
    with Tmux(box) as console:
        children = []
        for name in "abc":
            children.append(ask(box, f"touch {name}"))
            console.wait_for(f"Pending ({len(children)})")
        console.press("j")
        console.ready("$ touch b")
        console.press("M")
        console.wait_for("Marked 2 of 3")
        console.press("o")
        console.wait_for("Allow 2 marked requests once?")
        console.press("y")
        assert [box.finish(child).returncode for child in children[:2]] == [0, 0]
        console.ready("Pending (1)", "$ touch c")
        console.press("d", "Enter")
        assert box.finish(children[2]).returncode == 126
