"""Every store that an earlier version made opens whole. tests/fixtures/make.py made them."""

import fcntl
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from box import Box, remove_tree
from installed import SOURCES
from trees import succeed

FIXTURES = sorted(path.parent for path in SOURCES.glob("tests/fixtures/*/expected.json"))


def unpack(fixture, directory):
    archive = fixture / "files.tar.xz"
    subprocess.run(["tar", "--no-same-owner", "-xf", archive, "-C", directory], check=True)


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def restored(binary, request):
    """It goes back to where it was made, since its grants and tools are signed with their paths."""
    expected = json.loads((request.param / "expected.json").read_text())
    root = Path(expected["root"])
    turn = os.open(root.parent, os.O_RDONLY)
    fcntl.flock(turn, fcntl.LOCK_EX)
    remove_tree(root)
    root.mkdir(mode=0o700)
    with Box(binary, root=root) as box:
        box.mkdir(box.state)
        unpack(request.param, root)
        yield box, expected
    os.close(turn)


def narrowed(found, expected):
    """What was found, without the fields that later versions have added."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: narrowed(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return [narrowed(*pair) for pair in zip(found, expected)]
    return found


def test_it_opens_whole_and_grows(restored):
    box, expected = restored
    succeed(box, "audit", "verify", "--head", expected["head"])
    assert narrowed(box.json("audit"), expected["audit"]) == expected["audit"]
    for id, output in expected["outputs"].items():
        assert box.json("audit", "show", id)[0]["output"] == output
    with closing(sqlite3.connect(box.state / "bailiff.db")) as database:
        # Or its sessions would have gone idle since.
        database.executescript("UPDATE sessions SET last_seen = strftime('%s') * 1000")
    for name, command in [("grants", "grants"), ("rules", "rules list"), ("tools", "tool list")]:
        assert narrowed(box.json(*command.split()), expected[name]) == expected[name]

    for line in ["touch new", "truncate -s 0 session"]:
        succeed(box, "run", "--wait", "0", "-c", line)
    assert box.bailiff("run", "--wait", "0", "-c", "cp a revoked").returncode == 126
    added = [(row["id"], row["answered_by"]) for row in box.json("audit", "--limit", "3")]
    last = expected["audit"][-1]["id"]
    assert added == [(last + 1, "grant"), (last + 2, "grant"), (last + 3, None)]
    assert succeed(box, "tool", "run", "verified", "--wait", "0") == "done\n"
    succeed(box, "gc")
    succeed(box, "audit", "verify", "--head", expected["head"])


def test_the_fixtures_hold_every_kind_of_event(tmp_path):
    found = set()
    for fixture in FIXTURES:
        (directory := tmp_path / fixture.name).mkdir()
        unpack(fixture, directory)
        with closing(sqlite3.connect(directory / "bailiff" / "bailiff.db")) as database:
            found |= {kind for (kind,) in database.execute("SELECT kind FROM events")}
    header = (SOURCES / "engine/store/events.h").read_text()
    assert found == set(re.findall(r'#define EVENT_\w+ "(\w+)"', header))
