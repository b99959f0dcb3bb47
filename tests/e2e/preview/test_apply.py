"""Applying a preview and undoing it."""

import os
import time

import pytest
from box import ORDINARY_UID
from trees import preview, refuse, snapshot, succeed


def test_it_lands_once_without_running_again_and_is_undone_once(each_box):
    box = each_box
    box.shell("echo old > a; mkdir -p d/e; echo x > d/e/f; chmod 555 d/e")
    original = snapshot(box.workspace, times=True)
    line = "cat /proc/sys/kernel/random/uuid | tee a; chmod 700 a; chmod u+w d/e; rm -r d"
    (shown,) = box.json("preview", "-c", line)
    id = shown["id"]
    assert "was not applied" in refuse(box, "undo", id)
    assert succeed(box, "apply", id) == f"Applied #{id}: 4 changes.\n"
    assert box.path("a").read_text() == shown["stdout"]
    assert os.listdir(box.workspace) == ["a"]
    assert "already applied" in refuse(box, "apply", id)
    assert box.json("audit")[-1]["landing"] == "applied"
    succeed(box, "undo", id)
    assert snapshot(box.workspace, times=True) == original
    assert "already undone" in refuse(box, "undo", id)
    assert "already undone" in refuse(box, "apply", id)
    assert "undone" in succeed(box, "audit")
    succeed(box, "audit", "verify")
    assert "no request #99" in refuse(box, "apply", 99)


@pytest.mark.parametrize(
    "meanwhile, named",
    [
        ("cp -p a t; echo OLD > a; touch -r t a; rm t", "a"),
        ("echo mine > new", "new"),
        ("echo mine > gone/more", "gone/more"),
        ("mv sub ../../outside/; ln -s ../../outside/sub sub", "sub"),
    ],
)
def test_a_conflict_applies_nothing(box, meanwhile, named):
    box.shell("echo old > a; mkdir gone sub; touch gone/x")
    id = preview(box, "echo new | tee a new sub/new; rm -r gone")
    box.shell(meanwhile)
    outside = snapshot(box.outside)
    assert f" {named} has changed" in refuse(box, "apply", id)
    assert snapshot(box.outside) == outside


def test_undo_checks_content_and_works_in_turn(box):
    box.write("a", "one")
    ids = []
    for word in ("two", "six"):
        ids.append(preview(box, f"printf {word} > a"))
        succeed(box, "apply", ids[-1])
    assert "a has changed" in refuse(box, "undo", ids[0])
    for id in reversed(ids):
        succeed(box, "undo", id)
    assert box.path("a").read_text() == "one"


def test_applied_files_look_newly_written(each_box):
    box = each_box
    box.shell("echo old > source; echo same > script; touch -d @500 script")
    line = "echo new > source; sleep .02; echo > derived; chmod +x script"
    id = preview(box, f"{line}; touch -d @1000 past; touch -d @4000000000 future")
    box.write("built")
    succeed(box, "apply", id)
    box.write("later")
    at = {path.name: path.stat().st_mtime_ns for path in box.workspace.iterdir()}
    assert at["built"] < at["source"] < at["derived"] < at["later"]
    assert [at[name] / 10**9 for name in ("script", "past", "future")] == [500, 1000, 4000000000]


def test_protected_names_need_confirming(box):
    box.shell("git init -q")
    id = preview(box, "python3 -c \"import os; os.mkdir('.cla' + 'ude')\"; touch plain")
    message = refuse(box, "apply", id)
    assert "--confirm" in message and ".claude" in message
    succeed(box, "apply", id, "--confirm")
    assert box.path(".claude").is_dir()


def test_two_at_once_land_one(box):
    ids = [preview(box, f"for i in $(seq 30); do echo {word} > f$i; done") for word in "ab"]
    children = [box.start("apply", id) for id in ids]
    assert sorted(box.finish(child).returncode for child in children) == [0, 1]
    assert len({path.read_text() for path in box.workspace.iterdir()}) == 1


def test_a_large_file_keeps_its_holes(box):
    succeed(box, "apply", preview(box, "truncate -s 3G big; echo end >> big"))
    status = box.path("big").stat()
    assert status.st_size == 3 * 2**30 + 4 and status.st_blocks < 1000


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to restore another user's file")
def test_root_keeps_ownership(box):
    os.chown(box.write("theirs", "old"), ORDINARY_UID, ORDINARY_UID)
    original = snapshot(box.workspace)
    id = preview(box, "echo new > t; mv -f t theirs")
    succeed(box, "apply", id)
    assert box.path("theirs").stat().st_uid == ORDINARY_UID
    succeed(box, "undo", id)
    assert snapshot(box.workspace) == original


@pytest.mark.parametrize("limit", ["age", "size"])
def test_saved_versions_are_limited(box, limit):
    box.shell("echo old > a; truncate -s 20M b")
    first = preview(box, "echo new > a")
    succeed(box, "apply", first)
    saved = box.state / "saved" / str(first)
    if limit == "age":
        os.utime(saved, (0, time.time() - 8 * 86400))
    else:
        box.shell(f"truncate -s 2G {saved}/padding")
    second = preview(box, "rm b")
    succeed(box, "apply", second)
    assert "no longer kept" in refuse(box, "undo", first)
    succeed(box, "undo", second)
