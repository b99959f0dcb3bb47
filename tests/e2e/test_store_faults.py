"""A store that is crowded, damaged, exposed or full: nothing runs unrecorded, and nothing is lost."""

import os
import random
import sqlite3
import time
from contextlib import closing

import pytest
from box import ORDINARY_UID, Box


def echo(box):
    return box.bailiff("run", "--", "echo", "ran")


def assert_refused(result, cause):
    assert (result.returncode, result.stdout) == (125, ""), result
    assert cause in result.stderr and result.stderr.count("\n") == 1, result


def settle(box, sql="SELECT 1"):
    """Runs SQL. Closing the database then moves the log into it."""
    with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
        database.executescript(f"SELECT 1 FROM events; {sql}")


def contents(box):
    names = ("bailiff.db", "bailiff.key")
    return {path.name: path.read_bytes() for path in box.state.iterdir() if path.name in names}


def test_200_runs_at_once_on_a_new_store(box):
    children = [box.start("run", "--", "echo", number) for number in range(200)]
    results = [box.finish(child) for child in children]
    assert [result for result in results if result.returncode or result.stderr] == []
    rows = box.json("audit")
    assert sorted(row["command"] for row in rows) == sorted(f"echo {n}" for n in range(200))
    assert {row["outcome"] for row in rows} == {"success"}
    assert box.bailiff("audit", "verify").returncode == 0


def test_the_first_answer_wins(box):
    box.start("run", "-c", "touch x")
    (request,) = box.pending()
    answers = [box.start(verb, request["id"]) for verb in ("approve", "deny") * 5]
    assert sorted(box.finish(answer).returncode for answer in answers) == [0] + [1] * 9


def test_killed_runs_leave_nothing_live(box):
    moments = random.Random(1)
    for _ in range(60):
        child = box.start("run", "-c", moments.choice(["true", "rm x"]))
        time.sleep(moments.uniform(0, 0.015))
        child.kill()
        box.finish(child)
    assert echo(box).returncode == 0
    assert not {row["outcome"] for row in box.json("audit")} & {"pending", "running"}
    assert box.bailiff("audit", "verify").returncode == 0


def test_the_files_are_private(each_box):
    box = each_box
    box.mkdir(box.state).chmod(0o755)
    assert box.execute(["sh", "-c", "umask 0; bailiff run -- true"]).returncode == 0
    files = [box.state, box.state / "live", *box.state.glob("bailiff.*")]
    assert [path for path in files if path.stat().st_mode & 0o077] == []


def overwrite(name, content):
    return lambda box: (box.state / name).write_bytes(content)


def scramble(box):
    path = box.state / "bailiff.db"
    whole = path.read_bytes()
    path.write_bytes(whole[:100] + b"\xa5" * (len(whole) - 100))


DAMAGE = {
    "no key": (lambda box: (box.state / "bailiff.key").unlink(), "bailiff.key is missing"),
    "short key": (overwrite("bailiff.key", b"x"), "is damaged"),
    "wrong key": (overwrite("bailiff.key", b"x" * 32), "not this store's"),
    "open key": (lambda box: (box.state / "bailiff.key").chmod(0o644), "open to other users"),
    "open directory": (lambda box: box.state.chmod(0o777), "other users can write"),
    "not a database": (overwrite("bailiff.db", b"some notes\n" * 200), "is corrupt"),
    "emptied": (overwrite("bailiff.db", b""), "is corrupt"),
    "scrambled": (scramble, "is corrupt"),
    "newer": (lambda box: settle(box, "PRAGMA user_version = 999"), "newer Bailiff"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_named_and_nothing_is_overwritten(box, name):
    damage, cause = DAMAGE[name]
    assert echo(box).stdout == "ran\n"
    settle(box)
    damage(box)
    before = contents(box)
    assert_refused(echo(box), cause)
    assert box.bailiff("audit").returncode == 1
    assert contents(box) == before


def test_a_database_moved_aside_does_not_haunt_the_next(box):
    echo(box)
    (box.state / "bailiff.db").rename(box.outside / "bailiff.db")
    assert echo(box).stdout == "ran\n"
    assert len(box.json("audit")) == 1
    assert list(box.state.glob("bailiff.db-wal.*"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a directory away")
def test_another_users_directory_is_refused(box):
    os.chown(box.mkdir(box.state), ORDINARY_UID, ORDINARY_UID)
    assert_refused(echo(box), "belongs to another user")
    assert list(box.state.iterdir()) == []


def test_an_unwritable_store(binary):
    with Box(binary, uid=ORDINARY_UID if os.geteuid() == 0 else None) as box:
        box.mkdir(box.state).chmod(0o500)
        assert_refused(echo(box), "Permission denied")
        box.state.chmod(0o700)
        assert echo(box).stdout == "ran\n"
        (box.state / "bailiff.db").chmod(0o400)
        assert_refused(echo(box), "read-only")
        assert len(box.json("audit")) == 1


def test_a_full_disk(box):
    script = """
        mount -t tmpfs -o size=1m,mode=700 none "$BAILIFF_HOME" || exit 77
        bailiff run -- echo first
        head -c 2000000 /dev/zero > "$BAILIFF_HOME/filler" 2> /dev/null
        bailiff run -- echo second; echo $?
        rm "$BAILIFF_HOME/filler"
        bailiff run -- echo third
        bailiff audit verify
    """
    box.mkdir(box.state)
    unshare = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])
    result = box.execute([*unshare, "sh", "-c", script])
    if result.returncode == 77 or result.stderr.startswith("unshare:"):
        pytest.skip("a small file system cannot be mounted here")
    assert result.stdout == "first\n125\nthird\nThe history is intact: 4 events, 2 requests.\n"
    assert "No space left" in result.stderr and result.stderr.count("\n") == 1
