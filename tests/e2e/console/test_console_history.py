"""The console's History view, driven through tmux."""

import json
import re
import sqlite3
from contextlib import closing

from tmux import Tmux


def open_history(console):
    console.wait_for("4 History")
    console.press("4")


def test_search_detail_follow_and_export(each_box):
    box = each_box
    box.write("notes.txt", "the last line\n")
    for line in ("cat notes.txt", "ls", "pwd"):
        assert box.bailiff("run", "-c", line).returncode == 0
    with Tmux(box) as console:
        open_history(console)
        console.wait_for("3 requests", "0% needed a question", "chain intact", "$ pwd")
        assert box.bailiff("run", "-c", "wc notes.txt").returncode == 0
        console.wait_for("4 requests", "$ wc notes.txt", "following")
        console.press("/", "C", "A", "T")
        console.wait_for("1 matching request", "the last line", "answered by policy", "exit status 0")
        console.press("Enter")
        for name in ("found.jsonl", "found.csv"):
            console.press("E")
            console.enter(name)
            console.wait_for(f"Exported 1 request to ~/project/{name}")
            form = name.split(".")[1]
            listed = box.bailiff("audit", "export", "--search", "cat", "--format", form).stdout
            assert box.path(name).read_text().splitlines() == listed.splitlines()
        assert json.loads(box.path("found.jsonl").read_text())["command"] == "cat notes.txt"
        console.press("c")
        console.wait_for("4 requests")


def test_a_denial_is_granted_for_next_time_at_80x24_in_ascii(each_box):
    box = each_box
    child = box.start("run", "-c", "touch made")
    [request] = box.pending()
    assert box.bailiff("deny", request["id"]).returncode == 0
    assert box.finish(child).returncode != 0
    with Tmux(box, size=(80, 24), env={"LC_ALL": "C"}) as console:
        open_history(console)
        shown = console.wait_for("100% needed a question", "x deny", "chain intact")
        assert shown.isascii() and re.search(r"touch 1 #+", shown)
        console.press("Enter")
        console.ready("$ touch made")
        console.press("p", "y")
        console.wait_for("Granted #1")
    assert box.bailiff("run", "-c", "touch made").returncode == 0


def test_the_first_fault_in_the_chain_is_named(box):
    for line in ("ls", "pwd"):
        assert box.bailiff("run", "-c", line).returncode == 0
    with Tmux(box) as console:
        open_history(console)
        console.wait_for("chain intact")
        [database] = box.root.rglob("bailiff.db")
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute("UPDATE events SET time = 1 WHERE seq = 1")
        console.press("V", "G")
        console.wait_for("NOT VERIFIED", "event 1 (request #1) was edited", "ALTERED")


def test_audit_filters_by_tool(box):
    manifest = "name: today\ndescription: The date\ncommand: [date]\nbase_preset: file_processor\n"
    assert box.bailiff("tool", "add", box.write("today.yaml", manifest)).returncode == 0
    assert box.bailiff("tool", "approve", "today").returncode == 0
    child = box.start("tool", "run", "today")
    box.approve_if_asked(child)
    assert box.finish(child).returncode == 0
    assert box.bailiff("run", "-c", "date").returncode == 0
    assert [record["tool"] for record in box.json("audit", "--tool", "today")] == ["today"]
    assert box.json("audit", "--tool", "other") == []
