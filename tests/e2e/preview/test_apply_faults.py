"""An apply or an undo that is killed, or fails, at each of its system calls in turn."""

import itertools
import os
import signal
import tempfile
from pathlib import Path

import pytest
from box import ORDINARY_UID, Box, eventually, remove_tree
from trees import preview, snapshot, succeed

SETUP = "echo old > a; echo x > f; mkdir d; echo y > d/y; chmod 555 d"
LINE = "echo new > a; rm f; mkdir f; echo z > f/z; chmod 555 f; chmod 755 d; rm -r d"
# Those that change the workspace or the journal's state. The flushes fall between all phases.
CALLS = ["renameat2", "chmod", "mkdirat", "unlinkat", "fsync"]


@pytest.fixture(params=["one filesystem", "two"])
def site(binary, request):
    """An ordinary user's machine, for whom modes matter."""
    with Box(binary, uid=ORDINARY_UID if os.geteuid() == 0 else None) as box:
        elsewhere = Path(tempfile.mkdtemp(dir="/dev/shm" if request.param == "two" else box.root))
        elsewhere.chmod(0o777)
        box.env["BAILIFF_HOME"] = str(elsewhere / "state")
        box.shell(SETUP)
        yield box
        remove_tree(elsewhere)


def with_fault(box, call, fault, nth, *arguments):
    injection = f"inject={call}:{fault}:when={nth}"
    options = ["-o", os.devnull, "-e", f"trace={call}", "-e", injection]
    options += ["-E", "LSAN_OPTIONS=detect_leaks=0"]  # a sanitized build cannot while traced
    return box.execute(["strace", *options, box.binary, *arguments])


def landing(box):
    """Starts Bailiff, which recovers, and gives what the history says."""
    return box.json("audit", "--limit", "1")[0]["landing"]


@pytest.mark.parametrize("action", ["apply", "undo"])
def test_killed_anywhere_it_is_whole_or_absent(site, action):
    box = site
    states = {None: snapshot(box.workspace)}
    id = preview(box, LINE)
    succeed(box, "apply", id)
    states.update(applied=snapshot(box.workspace), undone=states[None])
    state, goal = "applied", {"apply": "applied", "undo": "undone"}[action]
    half_done, outcomes = 0, set()
    for call in CALLS:
        for nth in itertools.count(1):
            if state == goal:
                if state == "applied":
                    succeed(box, "undo", id)
                id = preview(box, LINE)
                if action == "undo":
                    succeed(box, "apply", id)
            result = with_fault(box, call, "signal=KILL", nth, action, id)
            half_done += snapshot(box.workspace) not in states.values()
            state = landing(box)
            assert snapshot(box.workspace) == states[state], (call, nth)
            if result.returncode != -signal.SIGKILL:
                assert result.returncode == 0 and state == goal, (call, nth, result)
                break
            outcomes.add(state == goal)
    assert half_done > 5 and outcomes == {True, False}
    succeed(box, "audit", "verify")


def test_a_full_disk_rolls_back_and_a_retry_works(site):
    original = snapshot(site.workspace, times=True)
    id = preview(site, LINE)
    for nth in itertools.count(2):  # the first only asks whether a rename can get there
        result = with_fault(site, "renameat2", "error=ENOSPC", nth, "apply", id)
        if result.returncode == 0:
            break
        assert "No space left on device; nothing was changed" in result.stderr
        assert snapshot(site.workspace, times=True) == original
    assert nth > 5 and site.path("f/z").exists()


def test_recovery_can_be_killed_and_keeps_later_edits(site):
    id = preview(site, LINE)
    for nth in itertools.count(1):
        with_fault(site, "renameat2", "signal=KILL", nth, "apply", id)
        if site.path("a").exists() and site.path("a").read_text() == "new\n":
            break
        assert landing(site) is None
    site.shell("echo mine > a")
    assert with_fault(site, "renameat2", "signal=KILL", 2, "audit").returncode == -signal.SIGKILL
    notes = site.json("audit")[-1]["notes"]
    assert site.path("a").read_text() == "mine\n"
    assert site.path("d/y").exists() and site.path("f").is_file()
    assert sorted(os.listdir(site.workspace)) == ["a", "d", "f"]
    assert Path(notes[-1].split("earlier version is ")[1]).read_text() == "old\n"


@pytest.mark.parametrize("meanwhile", ["rmdir sub; ln -s ../../outside sub", "echo mine >> a"])
def test_a_change_after_the_check_stops_it(box, meanwhile):
    box.shell("echo old > a; mkdir sub")
    id = preview(box, "echo new | tee a sub/new")
    # The only mknodat marks the end of staging, just before the first rename.
    options = ["-o", os.devnull, "-e", "inject=mknodat:signal=STOP"]
    child = box.spawn(["strace", *options, box.binary, "apply", id])
    eventually((box.state / "saved" / str(id) / "staged").exists, "staging")
    box.shell(meanwhile)
    expected = snapshot(box.workspace)

    def resumed():
        os.killpg(child.pid, signal.SIGCONT)
        return child.poll() is not None

    eventually(resumed, "the apply")
    assert "nothing was changed" in box.finish(child).stderr
    assert snapshot(box.workspace) == expected and os.listdir(box.outside) == []
