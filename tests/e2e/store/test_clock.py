"""A wall clock that jumps: waits keep their length, nothing gains time, and nothing is removed."""

import shutil
import time
from pathlib import Path

import pytest
from agents import StandIn
from box import Box
from installed import BUILD
from tmux import Tmux
from trees import preview, succeed

DAY = 86400
YEAR = 365 * DAY
both_ways = pytest.mark.parametrize("seconds", [YEAR, -YEAR])


@pytest.fixture
def box(binary):
    """Its program is the copy that shifted_clock.c is linked into."""
    shifted = BUILD / "bailiff-shifted"
    if not shifted.exists():
        pytest.skip("the target bailiff-shifted has not been built")
    with Box(binary) as made:
        made.binary = Path(shutil.copy(shifted, made.mkdir(made.root / "bin") / "bailiff"))
        made.env["PATH"] = f"{made.binary.parent}:{made.env['PATH']}"
        yield made


def jump(box, seconds):
    box.path("~/next").symlink_to(str(seconds))
    box.path("~/next").rename(box.path("~/clock-shift"))


def output(box, id):
    return box.json("audit", "show", id)[0]["output"]


@both_ways
def test_a_wait_and_a_timeout_keep_their_length(box, seconds):
    began = time.monotonic()
    waiting = box.start("run", "--wait", "2", "-c", "touch x")
    running = box.start("run", "--timeout", "2", "-c", "echo on; sleep 50")
    assert running.stdout.readline() == "on\n"
    jump(box, seconds)
    for child, status in [(waiting, 126), (running, 124)]:
        assert box.finish(child).returncode == status and time.monotonic() - began >= 2
    succeed(box, "run", "--", "true")
    year = int(box.json("audit")[-1]["time"][:4])
    assert year == time.gmtime(time.time() + seconds).tm_year
    succeed(box, "audit", "verify")


@both_ways
def test_the_console_still_answers_a_waiting_hook(box, seconds):
    agent = StandIn(box)
    hook = agent.start(agent.shell_event("touch made"))
    with Tmux(box) as console:
        console.wait_for("touch made")
        jump(box, seconds)
        succeed(box, "run", "--", "echo", "later")
        console.ready("echo later", "touch made")
        console.press("o")
        assert agent.execute(agent.finish(hook)).returncode == 0
    assert box.path("made").exists()


@both_ways
def test_tickets_and_session_grants_end_for_good(box, seconds):
    agent = StandIn(box)
    box.run("touch a", scope="session")
    box.run("mkdir b", scope="permanent")
    _, answer = agent.ask_and_approve(agent.shell_event("rmdir b"))
    for shift in (seconds, 0):
        jump(box, shift)
        assert agent.execute(answer).returncode == 125 and box.path("b").exists()
        assert box.bailiff("run", "--wait", "0", "-c", "touch c").returncode == 126
        assert [grant["scope"] for grant in box.json("grants")] == ["permanent"]


@both_ways
def test_output_previews_and_saved_versions_outlast_a_wrong_clock(box, seconds):
    box.configure("autonomy: contained")
    succeed(box, "run", "--", "echo", "evidence")
    succeed(box, "run", "--", "rm", box.write("precious", "text"))
    previewed = preview(box, "touch previewed")
    for shift in (seconds, seconds + 7200, 0):
        jump(box, shift)
        succeed(box, "run", "--", "echo", "meanwhile")
        succeed(box, "run", "--", "rm", box.write("other"))
        succeed(box, "preview", "-c", "true")
        succeed(box, "gc")
    assert (output(box, 1), output(box, 4)) == ("evidence\n", "meanwhile\n")
    succeed(box, "undo", 2)
    succeed(box, "apply", previewed)
    assert box.path("precious").read_text() == "text"
    succeed(box, "audit", "verify")


@pytest.mark.parametrize("later", [1.1, 9])
def test_a_long_absence_is_believed_a_day_later(box, later):
    succeed(box, "run", "--", "echo", "old")
    for days, kept in [(40, "old\n"), (40 + later, "")]:
        jump(box, int(days * DAY))
        succeed(box, "run", "--", "true")
        assert output(box, 1) == kept
    succeed(box, "audit", "verify")
