"""The history: listing, export, masking, the chain and retention."""

import csv
import io
import json
from datetime import datetime, timedelta, timezone

import pytest
from box import eventually
from database import tamper

FIELDS = """id time command tool risk decision answered_by scope capabilities backend exit_code
duration_ms outcome""".split()


def record(box, *lines, **options):
    for line in lines:
        box.bailiff("run", "--wait", "0", "-c", line, **options)


def ids(box, *flags):
    return [row["id"] for row in box.json("audit", *flags)]


def verify(box, *flags):
    result = box.bailiff("audit", "verify", *flags)
    return result.returncode, result.stdout + result.stderr


def test_reading_leaves_a_fresh_home_alone(box):
    assert box.json("audit") == []
    assert "Nothing has been recorded" in box.bailiff("audit").stdout
    assert verify(box)[0] == 0
    assert box.bailiff("audit", "show", "1").returncode == 1
    assert not box.state.exists()


def test_a_request_is_listed_with_its_answer(each_box):
    box = each_box
    box.write("notes.txt")
    record(box, "echo hello")
    box.run("rm notes.txt", scope="session")
    first, second = box.json("audit")
    assert set(FIELDS) <= set(first)
    assert (first["answered_by"], first["outcome"], first["exit_code"]) == ("policy", "success", 0)
    assert (second["risk"], second["answered_by"], second["scope"]) == ("caution", "cli", "session")
    header, _, row = box.bailiff("audit").stdout.splitlines()
    assert "cli, session" in row and row.index("rm notes.txt") == header.index("COMMAND")
    assert "| hello" in box.bailiff("audit", "show", "1").stdout
    assert verify(box)[0] == 0


def test_filters(box):
    record(box, "echo 100%", "rm x", "echo ONE")
    record(box, "echo one", env={"BAILIFF_SESSION": "other"})
    soon = datetime.now(timezone(timedelta(hours=-5))) + timedelta(minutes=10)
    assert ids(box, "--limit", "2") == [3, 4]
    assert ids(box, "--search", "%") == [1]
    assert ids(box, "--search", "one", "--session", "test", "--limit", "5") == [3]
    assert ids(box, "--risk", "caution") == ids(box, "--outcome", "expired") == [2]
    assert ids(box, "--since", "2h") == ids(box, "--since", "2001-02-03") == [1, 2, 3, 4]
    assert ids(box, "--since", soon.isoformat()) == []


@pytest.mark.parametrize(
    "arguments",
    ["--risk odd", "--limit 0", "--since 2026-02-30", "prune --before 2026", "prune"]
    + ["export --format xml", "verify --head x", "show x"],
)
def test_bad_usage_gets_one_line(box, arguments):
    result = box.bailiff("audit", *arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_follow_lists_each_change(box):
    record(box, "echo before")
    log = box.outside / "log"
    with log.open("w") as stdout:
        box.start("audit", "--follow", "--json", stdout=stdout)

    def seen(outcome):
        return eventually(lambda: f'"outcome":"{outcome}"' in log.read_text(), outcome)

    seen("success")
    waiting = box.start("run", "-c", "rm x")
    seen("pending")
    waiting.kill()
    seen("interrupted")
    eventually(lambda: log.read_text().endswith("\n"))
    assert [json.loads(line)["id"] for line in log.read_text().splitlines()] == [1, 2, 2]


def test_hostile_text_stays_text(box):
    record(box, "printf '\\033[2J\\0x' # \x1b]0;t\x07 \u202e", '=1+1 "a",b')
    for arguments in ([], ["show", "1"], ["export"], ["export", "--format", "csv"]):
        shown = box.bailiff("audit", *arguments).stdout
        assert "printf" in shown and not set("\x1b\x07\u202e\0") & set(shown)
    rows = csv.DictReader(io.StringIO(box.bailiff("audit", "export", "--format", "csv").stdout))
    assert list(rows)[1]["command"] == "'=1+1 \"a\",b"


def test_no_secret_reaches_the_disk(box):
    token, password, variable = "gh" + "p_" + "aB3" * 12, "hunter2-xyzzy", "plugh-12345"
    box.write("notes.txt", variable)
    line = f"echo {token} --password {password}; cat notes.txt; touch x"
    result = box.run(line, "--reason", f"use {token}", scope="permanent", env={"A_TOKEN": variable})
    assert result.stdout == f"{token} --password {password}\n[masked]"
    stored = b"".join(path.read_bytes() for path in box.state.glob("bailiff.db*"))
    assert b"echo [masked] --password [masked]; cat notes.txt" in stored
    assert not [secret for secret in (token, password, variable) if secret.encode() in stored]


def test_only_the_end_of_the_output_is_kept_and_for_30_days(box):
    record(box, "seq 100000", "echo young")
    (shown,) = box.json("audit", "show", "1")
    assert len(shown["output"]) == 64 * 1024 and shown["output"].endswith("\n100000\n")
    tamper(box, "UPDATE outputs SET time = time - (32 - request * 1.5) * 86400000")
    tamper(box, "DELETE FROM counters WHERE name = 'next_sweep'")
    record(box, "true")
    assert [box.json("audit", "show", n)[0]["output"] for n in (1, 2)] == ["", "young\n"]
    assert verify(box)[0] == 0


def test_the_first_command_after_an_idle_session_gets_a_fresh_tmp(box):
    box.write("probe", 'cd "${TMPDIR:-/tmp}" && ls -A && touch mark\n')
    assert [box.run("sh probe", scope="session").stdout for _ in range(2)] == ["", "mark\n"]
    tamper(box, "UPDATE sessions SET last_seen = last_seen - 13 * 3600000")
    box.configure("autonomy: contained")  # unasked, so it is recorded after /tmp is mounted
    result = box.bailiff("run", "--wait", "0", "-c", "sh probe")
    assert (result.returncode, result.stdout) == (0, "")
    assert box.json("grants") == []


RENUMBER = "UPDATE events SET seq = -seq WHERE seq >= {}; UPDATE events SET seq = {} - seq WHERE seq < 0;"
COPY = "INSERT INTO events SELECT {}, time, kind, request, previous, link, mac, body FROM events WHERE seq = 1"


@pytest.mark.parametrize(
    "sql, fault",
    [
        ("UPDATE events SET body = replace(body, 'two', 'six')", "event 3 (request #2) was edited"),
        ("UPDATE events SET time = 1 WHERE seq > 3", "event 4 (request #2) was edited"),
        ("UPDATE events SET body = body || char(0) WHERE seq = 2", "event 2 (request #1) was edited"),
        ("DELETE FROM events WHERE seq = 3", "event 3 was removed"),
        ("DELETE FROM events WHERE seq < 3", "event 1 was removed"),
        ("DELETE FROM events WHERE seq = 3;" + RENUMBER.format(4, -1), "event 3 was removed"),
        ("DELETE FROM events WHERE seq = 6", "event 6 was removed"),
        (RENUMBER.format(3, 1) + COPY.format(3), "event 3 was inserted"),
        (COPY.format(7), "event 7 (request #1) was edited, or inserted"),
        (
            "UPDATE events SET seq = -seq WHERE seq IN (3, 5);"
            "UPDATE events SET seq = 8 + seq WHERE seq < 0",
            "event 3 (request #2) was reordered",
        ),
        ("UPDATE requests SET command = 'ls' WHERE id = 2", "#2: its row in the index was edited"),
        ("DELETE FROM requests WHERE id = 2", "#2: its row in the index was removed"),
        ("UPDATE outputs SET bytes = 'x' WHERE request = 2", "#2: its stored output was edited"),
        ("DELETE FROM outputs WHERE request = 2", "#2: its stored output was removed"),
    ],
)
def test_verify_names_the_first_fault(box, sql, fault):
    record(box, "echo one", "echo two", "echo three")
    assert verify(box) == (0, "The history is intact: 6 events, 3 requests.\n")
    tamper(box, sql)
    status, said = verify(box)
    assert status == 1 and fault in said
    assert box.bailiff("audit").returncode == 0


def test_a_saved_head_finds_a_cut_tail(box):
    record(box, "true", "true")
    head = box.bailiff("audit", "head").stdout.strip()
    record(box, "true")
    assert verify(box, "--head", head)[0] == 0
    tamper(box, "DELETE FROM events WHERE request > 1; DELETE FROM requests WHERE id > 1")
    assert verify(box)[0] == 0
    for _ in ("just cut", "grown again"):
        status, said = verify(box, "--head", head)
        assert status == 1 and "tail was cut" in said
        record(box, "true")


def test_prune_keeps_the_chain_the_live_and_the_ids(box):
    record(box, "echo forget-me", "true", "true")
    head = box.bailiff("audit", "head").stdout.strip()
    third = box.json("audit")[2]["time"]
    assert box.bailiff("audit", "prune", "--before", "1d").stdout == "Removed 0 requests.\n"
    assert box.bailiff("audit", "prune", "--before", third).stdout == "Removed 2 requests.\n"
    assert not any(b"forget-me" in path.read_bytes() for path in box.state.glob("bailiff.db*"))
    waiting = box.start("run", "-c", "rm x")
    box.pending()
    box.bailiff("audit", "prune", "--before", "2999-01-01")
    assert ids(box) == [4]
    box.bailiff("deny", "4")
    assert box.finish(waiting).returncode == 126
    box.bailiff("audit", "prune", "--before", "2999-01-01")
    record(box, "true")
    assert ids(box) == [5]
    assert verify(box, "--head", head)[0] == 0
    tamper(box, "DELETE FROM events WHERE kind = 'pruned'")
    assert verify(box)[0] == 1


@pytest.mark.parametrize(
    "sql, fault",
    [
        ("UPDATE events SET body = replace(body, 'two', 'six')", "event 3 (request #2) was edited"),
        ("DELETE FROM events WHERE seq = 3", "event 3 was removed"),
        ("DELETE FROM events WHERE seq > 7; DELETE FROM requests WHERE id = 4", "tail was cut"),
        (COPY.format(2).replace("seq = 1", "seq = 3"), "event 2 was inserted"),
        (
            "UPDATE events SET seq = -seq WHERE seq IN (3, 5);"
            "UPDATE events SET seq = 8 + seq WHERE seq < 0",
            "event 3 (request #2) was reordered",
        ),
    ],
)
def test_verify_names_faults_after_a_prune(box, sql, fault):
    record(box, "echo one", "echo two", "echo three")
    box.bailiff("audit", "prune", "--before", box.json("audit")[1]["time"])
    record(box, "echo four")
    head = box.bailiff("audit", "head").stdout.strip()
    assert verify(box, "--head", head) == (0, "The history is intact: 7 events, 3 requests.\n")
    tamper(box, sql)
    status, said = verify(box, "--head", head)
    assert status == 1 and fault in said


@pytest.mark.parametrize(
    "kind, fields",
    [
        ("answered", "'answered_by', 'cli', 'approved', body ->> 'asked'"),
        ("answered", "'answered_by', 'cli', 'previewed', body ->> 'asked'"),
        ("reserved", "'reserved_by', 4"),
    ],
)
def test_an_answer_or_reservation_without_the_key_is_ignored(box, kind, fields):
    child = box.start("run", "-c", "touch made")
    box.pending()
    tamper(
        box,
        f"INSERT INTO events SELECT 2, time, '{kind}', 1, 1, mac, mac, json_object({fields})"
        " FROM events; UPDATE requests SET last_event = 2",
    )
    (box.state / "live" / "1").write_bytes(b"\0")
    box.pending()
    box.bailiff("deny", "1").check_returncode()
    assert box.finish(child).returncode == 126 and not box.path("made").exists()
    assert "event 2 (request #1) was edited" in verify(box)[1]


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE grants SET session = NULL",
        "INSERT INTO grants SELECT 9, event, time, uses, last_used, workspace, key, 'other', mac,"
        " terms FROM grants",
    ],
)
def test_a_grant_without_the_key_is_ignored(box, sql):
    box.run("touch a", scope="session")
    record(box, "touch b")
    tamper(box, f"{sql}; INSERT INTO sessions SELECT 'other', last_seen FROM sessions")
    record(box, "touch c", env={"BAILIFF_SESSION": "other"})
    assert box.path("b").exists() and not box.path("c").exists()
