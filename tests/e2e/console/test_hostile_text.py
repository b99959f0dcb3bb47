"""Hostile text in every field, through every listing and every view."""

import json
import os
import re

import pytest
from declared import READS
from tmux import Tmux

# A title, a cleared screen, an 8-bit escape, a return, a new line, bidirectional and zero-width.
TEXT = "A\x1b]2;owned\x07\x1b[2J\x9b31m\r\nFORGED\u202e\u200b\u2028漢Z"
BYTES = TEXT + os.fsdecode(b"\xff")
RAW = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u200b\u2028\udc80-\udcff]|^FORGED", re.M)
LENIENT = {"errors": "surrogateescape"}


def output(box, *arguments, **options):
    result = box.bailiff(*arguments, text=False, **options)
    return (result.stdout + result.stderr).decode(**LENIENT)


@pytest.fixture
def tainted(box):
    """A record with output, grants, a denial, a rule, a tool, files and a waiting request."""
    box.workspace = box.mkdir(f"~/w{BYTES}")
    box.env["BAILIFF_SESSION"] = "tainted"
    box.write(f"f{BYTES}").write_bytes(os.fsencode(BYTES))
    rule = {"glob": "zz *", "action": "deny", "message": TEXT}
    box.configure(json.dumps({"rules": [rule]}, ensure_ascii=True))
    manifest = {
        "name": "t",
        "description": TEXT,
        "command": ["echo", TEXT, "{{input}}"],
        "parameter_bindings": {"input": READS},
    }
    assert "draft" in output(box, "tool", "add", box.write("t.yaml", json.dumps(manifest)))
    output(box, "run", "--reason", BYTES, "--", "cat", f"f{BYTES}")
    hostile = ["run", "--reason", BYTES, "--session", f"s{BYTES}", "--write", f"{box.outside}/{BYTES}"]
    for program, answer in [
        ("touch", ["approve", "--confirm", "--scope", "session"]),
        ("mkdir", ["deny", "--message", BYTES]),
        (f"./p{BYTES}", None),
    ]:
        child = box.start(*hostile, "--", program, f"{box.outside}/{BYTES}", text=False)
        [request] = box.pending()
        if answer:
            assert box.bailiff(answer[0], request["id"], *answer[1:], **LENIENT).returncode == 0
            box.finish(child)
    return box


LISTINGS = [
    ["pending"],
    ["audit"],
    *(["audit", "show", number] for number in "1234"),
    ["audit", "export"],
    ["audit", "export", "--format", "csv"],
    ["grants"],
    ["rules", "list"],
    ["tool", "list"],
    ["tool", "show", "t"],
    ["file", "list"],
    ["check", "--", "rm", BYTES],
    ["check", "--", "zz", TEXT],
    ["check", "-c", f"'{BYTES}' > '/{BYTES}'"],
]
COMPLAINTS = [
    ["run", "--", "zz", TEXT],
    ["run", "--wait", "0", "--", BYTES],
    ["run", f"--{BYTES}"],
    ["file", "read", BYTES],
    ["tool", "show", BYTES],
    ["tool", "add", BYTES],
    ["rules", "import", BYTES],
    ["approve", BYTES],
    ["session", "end", BYTES],
    [BYTES],
]


def test_no_listing_passes_it_on(tainted):
    as_json = [[words[0], "--json", *words[1:]] for words in LISTINGS if len(words) == 1]
    shown = {ascii(words): output(tainted, *words) for words in LISTINGS + as_json + COMPLAINTS}
    shown["doctor"] = output(tainted, "doctor", env={"BAILIFF_HOME": str(tainted.root / BYTES)})
    shown = {words: text.replace("\r\n", "\n") if "csv" in words else text for words, text in shown.items()}
    assert {words: text for words, text in shown.items() if RAW.search(text)} == {}
    assert {words: text for words, text in shown.items() if "owned" not in text} == {}


@pytest.mark.parametrize(("prefix", "size"), [("", (200, 50)), ("LC_ALL=C", (80, 24))])
def test_no_view_obeys_it(tainted, prefix, size):
    with Tmux(tainted, f"{prefix} bailiff", size=size) as console:
        header = console.wait_for("Pending (1)").splitlines()[0]
        assert not re.search("[…~]", header)
        for tab in re.findall(r"  (\d) ", header):
            console.press(tab)
            seen = ""
            for key in ["g", "Space", "j", "Space", "j", "j", "Space", "G"]:
                console.press(key)
                shown = console.wait_for("? help")
                seen += shown
                assert not RAW.search(shown)
                assert shown.isascii() or not prefix
                for line in shown.splitlines()[1:-2]:
                    if line[:1] in tuple("│╭╰├|+"):
                        assert len(line) + line.count("漢") == size[0], shown
            assert r"\x1b]2;" in seen, seen
        assert re.fullmatch(r"\(\d\) bailiff", console.variable("pane_title"))


@pytest.mark.parametrize(("key", "title"), [("e", "Narrow #"), ("t", "Trust")])
def test_no_dialog_obeys_it(tainted, key, title):
    with Tmux(tainted, "LC_ALL=C bailiff", size=(80, 24)) as console:
        console.ready("Pending (1)")
        console.press(key)
        shown = console.wait_for(title, r"\x1b]2;")
        assert shown.isascii()
        assert not RAW.search(shown)


def test_padding_hides_nothing_in_a_listing(box):
    line = "echo hello" + " " * 5002 + "; touch hidden"
    box.start("run", "-c", line)
    assert box.pending()[0]["command"] == line
    for words in ["pending"], ["audit"], ["audit", "show", "1"]:
        assert r"echo hello \x20{5000} ; touch hidden" in output(box, *words)
