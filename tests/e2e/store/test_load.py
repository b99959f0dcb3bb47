"""Two hundred runs at once, while two consoles race to answer the same requests."""

import itertools
import json
import os
import shlex
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest
from box import PATIENCE
from hook_calls import allowed, approved
from pty_console import ESCAPE, PtyConsole, press, wait_until_armed

RUNS = 200
QUESTIONS = 40
COPIES = 4  # of each question and each ticket, so that one approval could be taken for several
CONFIG = "autonomy: contained\nrules: [{prefix: [printf], action: ask}]\n"


def silent(word):
    return f"echo {word} >> ran"


def asking(word):
    return f"printf '%s\\n' {word} >> ran"


def release_together(box, commands):
    gate, opener = os.pipe()
    children = [box.spawn(["sh", "-c", f"read _; {command}"], stdin=gate) for command in commands]
    os.close(gate)
    os.close(opener)
    return children


def answer_until_ended(consoles, children):
    """Both consoles open some requests, mark them, and answer at the same moment."""
    deadline = time.monotonic() + 4 * PATIENCE
    answers = itertools.cycle(["oy", "d\r", "oy"])
    directions = itertools.cycle("jk")
    while any(child.poll() is None for child in children):
        assert time.monotonic() < deadline, "gave up answering"
        assert all(console.process.poll() is None for console in consoles)
        press(consoles, ESCAPE + next(directions) * 10 + "M")
        wait_until_armed()
        press(consoles, next(answers))


def events_by_request(box):
    with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
        return Counter(database.execute("SELECT request, kind FROM events WHERE request > 0"))


@pytest.mark.parametrize("store", ["fresh", "used"])
def test_two_hundred_runs_and_two_consoles(box, store):
    box.configure(CONFIG)
    tickets = []
    if store == "used":
        tickets += [approved(box, asking(f"held{number}")) for number in range(3)]
        tickets += [allowed(box, silent(f"ticket{number}")) for number in range(3)]
    lines = [asking(f"asked{number // COPIES}") for number in range(QUESTIONS)]
    lines += [silent(f"silent{number}") for number in range(RUNS - QUESTIONS)]
    run = ["exec", "bailiff", "run", "--json", "--wait", str(5 * PATIENCE), "-c"]
    commands = [shlex.join([*run, line]) for line in lines]
    assert (box.state / "bailiff.db").exists() == (store == "used")

    children = release_together(box, commands + tickets * COPIES)
    with PtyConsole(box) as one, PtyConsole(box) as other:
        answer_until_ended([one, other], children)
        assert b"locked" not in one.drawn + other.drawn
    results = [box.finish(child) for child in children]

    records = {record["id"]: record for record in box.json("audit")}
    assert sorted(records) == list(range(1, RUNS + len(tickets) + 1))
    told = set()
    for line, result in zip(lines, results):
        assert result.returncode in (0, 126) and "locked" not in result.stderr, result
        report = json.loads(result.stdout)
        record = records[report["id"]]
        assert (record["command"], record["outcome"]) == (line, report["outcome"])
        assert record["answered_by"] == ("console" if "asked" in line else "policy")
        assert record["outcome"] == "success" or ("asked" in line and record["outcome"] == "denied")
        told.add(report["id"])
    assert len(told) == RUNS
    for number in range(len(tickets)):
        redemptions = results[RUNS + number :: len(tickets)]
        assert sorted(result.returncode for result in redemptions) == [0] + [125] * (COPIES - 1)

    succeeded = [record for record in records.values() if record["outcome"] == "success"]
    expected = Counter(record["command"].split()[-3] for record in succeeded)
    assert Counter(box.path("ran").read_text().split()) == expected
    assert any(word.startswith("asked") for word in expected)
    assert set(events_by_request(box).values()) == {1}
    assert box.json("grants") == []
    assert box.bailiff("audit", "verify").returncode == 0
