"""The console's Grants view, driven through tmux."""

import re

from tmux import Tmux


def test_repeated_approvals_become_a_rule_that_counts_its_uses(each_box):
    box = each_box
    for number in range(3):
        assert box.run(f"touch file{number}").returncode == 0
        box.run("$(cat /dev/null)mkdir -p computed")
    with Tmux(box, size=(80, 24)) as console:
        console.wait_for("Grants")
        console.press("3")
        shown = console.ready('- {action: sandbox, prefix: ["touch"]}', "every workspace")
        assert "mkdir" not in shown
        console.press("a")
        console.wait_for("Add this rule")
        assert box.check("touch more")["decision"] == "ask"
        console.press("y")
        console.wait_for("Added the rule")
        assert box.bailiff("run", "-c", "touch more; touch most").returncode == 0
        console.press("G")
        console.wait_for("rules.yaml:2", "1 time,")

        box.configure("rulez: []\n")
        console.press("R")
        console.wait_for("Broken files")
        console.press("g")
        console.wait_for("BROKEN", "rulez")


def test_revoking_a_grant_and_ending_a_session(each_box):
    box = each_box
    box.run("touch a", scope="permanent")
    box.run("mkdir b", "--session", "night", scope="session")
    box.run("touch c")
    with Tmux(box) as console:
        console.wait_for("Grants")
        console.press("3")
        shown = console.ready("session night ends")
        assert re.search(r"touch \* +permanent +project +1 ", shown), shown
        console.press("/")
        console.enter("touch")
        console.ready("1 of 1", "you revoke it")
        console.press("r", "y")
        console.wait_for("Revoked: touch *", "Nothing matches")
        assert box.check("touch d")["decision"] == "ask"

        console.press("/")
        console.enter("night")
        console.wait_for("1 of 2")
        console.press("j")
        console.ready("SESSION", "mkdir *  up to")
        console.press("e", "y")
        console.wait_for("Ended the session: night")
    assert box.json("grants") == []
