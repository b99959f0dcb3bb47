"""What an rm names is kept before it runs, and `bailiff undo` puts it back."""

import os
import stat
import tempfile
from pathlib import Path

import pytest
from agents import StandIn
from box import eventually, remove_tree


def snapshot(root):
    found = {}
    for path in root.rglob("*"):
        mode = path.lstat().st_mode
        if ".git" in path.parts:
            continue
        if stat.S_ISLNK(mode):
            found[path] = os.readlink(path)
        else:
            found[path] = (mode, path.read_bytes() if stat.S_ISREG(mode) else None)
    return found


def plant(box):
    box.configure("autonomy: contained\n")
    box.write("src/a.c", "a\n")
    box.write("src/deep/run", "#!/bin/sh\n", mode=0o750)
    box.write("src/-odd \n*name", "odd\n")
    box.mkdir("src/empty")
    box.shell("ln -s /nowhere src/link")
    return snapshot(box.workspace)


def undo(box):
    return box.bailiff("undo", "1")


def test_a_removed_tree_comes_back_exactly(each_box):
    before = plant(each_box)
    assert each_box.run("rm -r src").returncode == 0
    assert snapshot(each_box.workspace) == {}
    result = undo(each_box)
    assert result.returncode == 0, result.stderr
    assert snapshot(each_box.workspace) == before


def test_a_removal_through_a_hooks_ticket_comes_back(each_box):
    before = plant(each_box)
    result = StandIn(each_box).run("rm -r src")
    assert result.returncode == 0, result
    assert snapshot(each_box.workspace) == {}
    result = undo(each_box)
    assert result.returncode == 0, result.stderr
    assert snapshot(each_box.workspace) == before


def test_with_the_state_on_another_filesystem(each_box):
    box = each_box
    elsewhere = Path(tempfile.mkdtemp(dir="/dev/shm"))
    try:
        if elsewhere.stat().st_dev == box.workspace.stat().st_dev:
            pytest.skip("/dev/shm is on the workspace's filesystem")
        elsewhere.chmod(0o777)
        box.state = elsewhere / "state"
        box.env["BAILIFF_HOME"] = str(box.state)
        before = plant(box)
        assert box.run("rm -r src").returncode == 0
        assert snapshot(box.workspace) == {}
        result = undo(box)
        assert result.returncode == 0, result.stderr
        assert snapshot(box.workspace) == before
    finally:
        remove_tree(elsewhere)


@pytest.mark.parametrize(
    "line",
    [
        "rmdir src/empty",
        "unlink src/link",
        "cd src && rm -r ./*",
        "d=src; nice rm -r $d/{a.c,deep}",
        "bash -c 'rm src/*.c'",
        "rm -r src/deep/run src",
        "echo changed > src/a.c; rm src/a.c",
    ],
)
def test_each_way_of_naming_is_kept(box, line):
    before = plant(box)
    assert box.run(line).returncode == 0
    assert snapshot(box.workspace) != before
    result = undo(box)
    assert result.returncode == 0, result.stderr
    assert snapshot(box.workspace) == before


def test_git_rm_is_kept(box):
    before = plant(box)
    box.shell("git init -q && git add .")
    assert box.run("git rm -qf '*.c'").returncode == 0
    assert not box.path("src/a.c").exists()
    assert undo(box).returncode == 0
    assert snapshot(box.workspace) == before


def test_a_path_that_exists_again_stops_the_undo(box):
    plant(box)
    box.run("rm src/a.c src/deep/run")
    box.write("src/a.c", "new\n")
    result = undo(box)
    assert result.returncode != 0
    assert "src/a.c" in result.stderr
    assert box.path("src/a.c").read_text() == "new\n"
    assert not box.path("src/deep/run").exists()


def test_a_survivor_has_no_extra_link(box):
    plant(box)
    box.run("rm src src/a.c")
    assert box.path("src/deep/run").stat().st_nlink == 1
    assert undo(box).returncode == 0
    assert box.path("src/a.c").read_text() == "a\n"


def test_a_write_through_another_name_is_never_restored_silently(box):
    plant(box)
    os.link(box.path("src/a.c"), box.path("other"))
    box.run("rm src/a.c")
    box.path("other").write_text("written later\n")
    result = undo(box)
    if result.returncode == 0:
        assert box.path("src/a.c").read_text() == "a\n"
    else:
        assert "src/a.c" in result.stderr
        assert not box.path("src/a.c").exists()


def test_computed_names_are_said(box):
    plant(box)
    result = box.run("ls src/*.c | xargs rm")
    assert not box.path("src/a.c").exists()
    assert "computed names were not kept" in result.stderr


def test_too_large_is_recorded_and_the_command_runs(box):
    plant(box)
    box.write("big")
    os.truncate(box.path("big"), 2 << 30)
    assert box.run("rm big src/a.c").returncode == 0
    assert not box.path("big").exists()
    assert "too large" in box.bailiff("audit", "show", "1").stdout
    assert undo(box).returncode == 0
    assert box.path("src/a.c").exists()


def test_a_link_out_of_the_workspace_is_not_followed(box):
    plant(box)
    box.outside.mkdir(exist_ok=True)
    (box.outside / "far").write_text("far\n")
    box.path("out").symlink_to(box.outside)
    assert box.run("rm out").returncode == 0
    assert (box.outside / "far").stat().st_nlink == 1
    assert undo(box).returncode == 0
    assert box.path("out").readlink() == box.outside


def test_a_killed_run_can_be_undone(box):
    before = plant(box)
    child = box.start("run", "-c", "rm -r src; sleep 20")
    eventually(lambda: not box.path("src").exists(), "the removal")
    child.kill()
    box.finish(child)
    eventually(lambda: undo(box).returncode == 0, "the undo")
    assert snapshot(box.workspace) == before
