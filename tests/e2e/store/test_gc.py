"""`bailiff gc` gives back what is idle, and nothing else."""

import os
import shutil
import subprocess
import time

import pytest
from agents import StandIn
from database import tamper
from scripts import GIT_SETUP, as_script, works
from trees import preview, succeed

MB = 1024 * 1024
FILL_CACHE = f"mkdir -p ~/.cache/x/y; head -c {MB} /dev/zero > ~/.cache/x/y/z; chmod 500 ~/.cache/x/y"
GO_IDLE = "UPDATE sessions SET last_seen = last_seen - 13 * 3600000 WHERE name = '{}'"


def run(box, script, *flags):
    box.configure("autonomy: contained")
    box.write("job.sh", script)
    return succeed(box, "run", *flags, "--", "sh", "job.sh")


def gc(box):
    [report] = box.json("gc")
    return report


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def test_a_fresh_home_is_left_alone(box):
    assert box.bailiff("gc").stdout == "There was nothing to free.\n"
    assert gc(box)["freed_bytes"] == 0 and not box.state.exists()


def test_it_is_for_the_owner(box):
    assert box.check("bailiff gc")["decision"] == "deny"


def test_idle_caches_go_and_the_history_stays(each_box):
    box = each_box
    run(box, f"{FILL_CACHE}; ln -s {box.workspace} ~/.cache/link; echo kept > /tmp/note")
    history = box.json("audit")
    said = box.bailiff("gc").stdout
    assert said.startswith("Freed 1.") and "MB  workspaces' caches" in said
    assert list(box.state.glob("cache/*")) == [] and box.path("job.sh").exists()
    assert box.json("audit") == history
    said = box.bailiff("gc").stdout
    assert "nothing to free" in said and "session end" in said and "audit prune" in said
    run(box, f"grep kept /tmp/note && test ! -e ~/.cache/x && {FILL_CACHE}")


def test_marks_and_records_go_with_their_workspace(box):
    def kept():
        return [len(list(box.state.glob(glob))) for glob in ("closed/*", "run-products/*")]

    box.shell(GIT_SETUP)
    box.write("api/.env", "HIDDEN")
    works(box, "git init -q tmp/r")
    track = "git update-index --add --cacheinfo 100644,$(git hash-object -w /dev/null),api/.env"
    child = box.start("run", "--write", box.path(".git"), "-c", as_script(box, track))
    box.approve_if_asked(child)
    assert "stays closed" in box.finish(child).stderr

    box.path("api/.env").unlink()  # git still tracks it, and it comes back
    gc(box)
    assert kept() == [1, 1]
    box.write("api/.env", "HIDDEN")
    assert works(box, "! cat api/.env && git -C tmp/r config a.b c") == ""

    shutil.rmtree(box.workspace)
    box.workspace.mkdir()
    gc(box)
    assert kept() == [0, 0]


def test_what_a_live_run_uses_stays(box):
    run(box, FILL_CACHE)
    script = "echo a > /tmp/a; echo ready; read go; cat /tmp/a && wc -c < ~/.cache/x/y/z"
    child = box.start("run", "--", "sh", box.write("live.sh", script), stdin=subprocess.PIPE)
    assert child.stdout.readline() == "ready\n"
    tamper(box, GO_IDLE.format("test"))
    report = gc(box)
    assert report["freed_bytes"] == 0 and report["kept"]["cache"] >= MB
    assert box.finish(child, "go\n").stdout == f"a\n{MB}\n"
    assert gc(box)["freed"]["cache"] >= MB


def test_runs_and_collections_at_once(box):
    run(box, "echo x > ~/.cache/n$1 && cat ~/.cache/n$1")
    children = []
    for number in range(15):
        children += [box.start("run", "--", "sh", "job.sh", number), box.start("gc")]
    results = [box.finish(child) for child in children]
    assert [result for result in results if result.returncode] == []


def test_old_things_go_and_young_ones_stay(box):
    agent = StandIn(box)
    run(box, f"echo old; head -c {MB} /dev/zero > /tmp/big", "--session", "old")
    run(box, "echo young")
    previews = [preview(box, f"echo x > {name}") for name in "ab"]
    for name in "cd":
        succeed(box, "run", "--", "rm", box.write(name, "text"))
    saved = sorted(box.state.glob("saved/[0-9]*"))
    stale = agent.ask(agent.shell_event("echo stale"))
    age(*box.state.glob("tmp/*/ticket-*"), 0.1)
    fresh = agent.ask(agent.shell_event("echo fresh"))
    age(box.state / "previews" / str(previews[0]), 8)
    age(saved[0], 8)
    box.write(box.state / "scratch" / "killed" / "file", "left behind")
    tamper(box, GO_IDLE.format("old"))
    tamper(box, "UPDATE outputs SET time = time - 31 * 86400000 WHERE request = 1")

    report = gc(box)
    assert all(report["freed"][kind] for kind in ("scratch", "previews", "saved"))
    assert report["freed"]["tmp"] >= MB and report["outputs"] == 1
    assert [box.json("audit", "show", n)[0]["output"] for n in (1, 2)] == ["", "young\n"]
    assert [box.bailiff("apply", id).returncode for id in previews] == [1, 0]
    assert [box.bailiff("undo", path.name).returncode for path in saved] == [1, 0]
    assert [agent.execute(answer).returncode for answer in (stale, fresh)] == [125, 0]
    succeed(box, "audit", "verify")


@pytest.mark.parametrize("culprit", ["cache", "tmp"])
def test_on_a_full_disk(small_disk, culprit):
    box = small_disk
    run(box, "touch ~/.cache/big /tmp/big")
    tamper_inside = f"import sqlite3; sqlite3.connect('{box.env['BAILIFF_HOME']}/bailiff.db')"
    box.execute(["python3", "-c", f'{tamper_inside}.executescript("{GO_IDLE.format("test")}")'])
    box.bailiff("audit")
    box.fill(*box.state.glob(f"{culprit}/**/big"))
    assert gc(box)["freed"][culprit] > 3 * MB
    run(box, "true")
    assert len(box.json("audit")) == 2
    succeed(box, "audit", "verify")


def test_a_full_disk_with_nothing_idle_is_explained(small_disk):
    box = small_disk
    run(box, "touch /tmp/big")
    box.fill(*box.state.glob("tmp/*/big"))
    said = box.bailiff("gc").stdout
    assert "MB  sessions' /tmp" in said and "bailiff session end" in said
    succeed(box, "session", "end", "test")
    run(box, "test ! -e /tmp/big")
