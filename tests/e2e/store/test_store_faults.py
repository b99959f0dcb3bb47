"""A store that is crowded, damaged, exposed or full: nothing runs unrecorded, and nothing is lost."""

import os
import random
import sqlite3
import time
from contextlib import closing

import pytest
from agents import StandIn
from box import ORDINARY_UID, Box
from tmux import Tmux


def echo(box):
    return box.bailiff("run", "--", "echo", "ran")


def assert_refused(result, cause):
    assert (result.returncode, result.stdout) == (125, ""), result
    assert cause in result.stderr and result.stderr.count("\n") == 1, result


def assert_agent_refused(box, cause):
    """By the hook, or else by the command that it hands back."""
    agent = StandIn(box, session=f"new-{time.monotonic_ns()}")
    answer = agent.ask(agent.shell_event("echo ran"))
    if answer.denial is None:
        assert_refused(agent.execute(answer), cause)
    else:
        assert cause in answer.denial


def settle(box, sql="SELECT 1"):
    """Runs SQL. Closing the database then moves the log into it."""
    with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
        database.executescript(f"SELECT 1 FROM events; {sql}")


def contents(box):
    names = ("bailiff.db", "bailiff.db-wal", "bailiff.key")
    found = {path.name: path.read_bytes() for path in box.state.iterdir() if path.name in names}
    return {name: content for name, content in found.items() if content}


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


def spoil_page(table):
    def damage(box):
        with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
            query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
            page, size = database.execute(query, (table,)).fetchone()
        with (box.state / "bailiff.db").open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xa5" * size)

    return damage


def spoil_log(box):
    echo(box)
    with (box.state / "bailiff.db-wal").open("r+b") as file:
        file.write(b"\xa5" * 16)


def spoil_header(box):
    path = box.state / "bailiff.db"
    path.write_bytes(b"\xa5" * 16 + path.read_bytes()[16:])


DAMAGE = {
    "header": (spoil_header, "is corrupt"),
    "middle page": (spoil_page("events"), "is corrupt"),
    "truncated": (lambda box: os.truncate(box.state / "bailiff.db", 5000), "is corrupt"),
    "bad log": (spoil_log, "move the log aside"),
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
    assert box.bailiff("audit", "verify").returncode == 1
    assert cause in box.bailiff("gc").stderr
    assert contents(box) == before
    assert_agent_refused(box, cause)  # which may note its session in the log
    assert contents(box).get("bailiff.db") == before.get("bailiff.db")


@pytest.mark.parametrize("name", ["no key", "truncated"])
def test_the_console_names_the_damage(box, name):
    damage, cause = DAMAGE[name]
    echo(box)
    settle(box)
    damage(box)
    before = contents(box)
    with Tmux(box, size=(250, 20)) as console:
        console.wait_for(cause, "aside to start a new history")
    assert contents(box) == before


@pytest.mark.parametrize("name", ["no key", "wrong key", "bad log"])
def test_the_advice_works(box, name):
    echo(box)
    settle(box)
    key = contents(box)["bailiff.key"]
    DAMAGE[name][0](box)
    if name == "bad log":
        (box.state / "bailiff.db-wal").rename(box.outside / "log")
    else:
        box.write(box.state / "bailiff.key", key, mode=0o600)
    assert echo(box).stdout == "ran\n"
    assert "4 events, 2 requests" in box.bailiff("audit", "verify").stdout


def test_a_log_torn_in_the_middle_is_a_cut_tail(box):
    for _ in range(6):
        echo(box)
    head = box.bailiff("audit", "head").stdout.strip()
    log = box.state / "bailiff.db-wal"
    with log.open("r+b") as file:
        file.seek(log.stat().st_size // 2)
        file.write(b"\xa5" * 64)
    assert box.bailiff("audit", "verify").returncode == 0
    assert "tail was cut" in box.bailiff("audit", "verify", "--head", head).stderr


def test_a_database_moved_aside_does_not_haunt_the_next(box):
    echo(box)
    (box.state / "bailiff.db").rename(box.outside / "bailiff.db")
    assert echo(box).stdout == "ran\n"
    assert len(box.json("audit")) == 1
    assert list(box.state.glob("bailiff.db-wal.*"))


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give a directory away")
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
        assert_agent_refused(box, "read-only")
        assert len(box.json("audit")) == 1


def test_a_full_disk(small_disk):
    box = small_disk
    assert echo(box).stdout == "ran\n"
    box.fill()
    assert_refused(echo(box), "`bailiff gc`")
    assert_agent_refused(box, "`bailiff gc`")
    box.make_room()
    assert echo(box).stdout == "ran\n"
    assert box.bailiff("audit", "verify").stdout == "The history is intact: 4 events, 2 requests.\n"


def test_a_disk_that_is_full_from_the_start(small_disk):
    box = small_disk
    box.fill()
    assert_refused(echo(box), "free space")
    box.make_room()
    assert echo(box).stdout == "ran\n"


def test_a_read_only_disk(small_disk):
    box = small_disk
    echo(box)
    box.shell('mount -o remount,bind,ro "$BAILIFF_HOME"')
    assert_refused(echo(box), "writable")
    assert_agent_refused(box, "writable")


def test_an_answer_that_finds_no_room_runs_nothing_and_can_be_given_again(small_disk):
    box = small_disk
    child = box.start("run", "-c", "touch made")
    box.pending()
    with Tmux(box, size=(250, 30)) as console:
        console.ready("touch made")
        box.fill()
        assert "No space left" in box.bailiff("approve", "1").stderr
        console.press("o")
        console.wait_for("No space left")
        assert child.poll() is None and not box.path("made").exists()
        box.make_room()
        console.ready("touch made")
        console.press("o")
        assert box.finish(child).returncode == 0 and box.path("made").exists()
    box.bailiff("audit", "verify").check_returncode()


def test_a_disk_that_fills_during_a_run(small_disk):
    box = small_disk
    box.configure("autonomy: contained")
    result = box.bailiff("run", "-c", "head -c 9000000 /dev/zero > /tmp/big; exit 3")
    assert result.returncode == 3 and "its end was not recorded" in result.stderr
    assert "No space left" in result.stderr
    assert_refused(echo(box), "No space left")
    box.bailiff("session", "end", "test")
    box.bailiff("gc").check_returncode()
    assert echo(box).stdout == "ran\n"
    assert [row["outcome"] for row in box.json("audit")] == ["interrupted", "success"]
    box.bailiff("audit", "verify").check_returncode()
