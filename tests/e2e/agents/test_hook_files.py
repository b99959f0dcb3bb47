"""`bailiff hook` on an agent's own file tools."""

import os

import pytest
from agents import StandIn


def patch(heading):
    return lambda path: {"command": f"*** Begin Patch\n*** Add File: a\n+x\n{heading} {path}\n"}


def field(key):
    return lambda path: {key: path}


TOOLS = [
    *[("claude", tool, field("file_path")) for tool in ["Read", "Write", "Edit", "MultiEdit"]],
    ("claude", "NotebookEdit", field("notebook_path")),
    ("claude", "Grep", field("path")),
    ("claude", "Glob", lambda path: {"pattern": f"{path}/*"}),
    ("codex", "apply_patch", patch("*** Update File:")),
    ("codex", "apply_patch", patch(" *** Move to:")),
    ("codex", "view_image", field("path")),
    *[("gemini", tool, field("file_path")) for tool in ["read_file", "write_file", "replace"]],
    *[("gemini", tool, field("dir_path")) for tool in ["grep_search", "glob", "list_directory"]],
    ("gemini", "read_many_files", lambda path: {"include": ["a", path]}),
    *[("cursor", tool, field("file_path")) for tool in ["Read", "Write", "Delete", "Grep"]],
]


def test_every_tool_is_checked_and_otherwise_left_alone(each_box):
    for name, tool, arguments in TOOLS:
        agent = StandIn(each_box, name)
        plain = agent.ask(agent.event(tool, arguments("src/main.c")))
        assert plain.raw == ({"permission": "allow"} if name == "cursor" else None), tool
        own = agent.ask(agent.event(tool, arguments(f"{each_box.state}/config.yaml")))
        assert "Bailiff's own" in own.denial, tool
    assert [row["outcome"] for row in each_box.json("audit")] == ["denied"] * len(TOOLS)


def test_other_tools_are_left_alone(box):
    agent = StandIn(box)
    assert agent.ask(agent.event("TodoWrite", {})).raw is None


def test_each_spelling_gets_the_policys_decision(box):
    box.configure("paths: {deny: ['**/*.pem']}\n")
    box.shell("git init -q; mkdir -p ~/.ssh/sub docs; touch ~/.ssh/id a.pem; ln -s ~/.ssh/sub link")
    box.shell("ln -s docs .cursor; ln -s ~/.bashrc dangling")
    agent = StandIn(box)
    cases = [
        ("Read", {"file_path": "~/.ssh/id"}, "escalate"),
        ("Read", {"file_path": "../.ssh/id"}, "escalate"),
        ("Read", {"file_path": "link/../id"}, "escalate"),
        ("Read", {"file_path": "link/../../.ssh/id"}, "escalate"),
        ("Read", {"file_path": " .env\u00a0"}, "escalate"),
        ("Read", {"file_path": "/proc/self/cwd/x"}, "deny"),
        ("Read", {"file_path": "a.pem"}, "deny"),
        ("Write", {"file_path": "dangling"}, "escalate"),
        ("Write", {"file_path": ".git/hooks/pre-commit"}, "ask"),
        ("Write", {"file_path": ".cursor/hooks.json"}, "ask"),
        ("Write", {"file_path": ".mcp.json"}, "ask"),
        ("Write", {"file_path": "~/.claude/settings.json"}, "ask"),
        ("Grep", {"path": "~", "glob": "*.c"}, "escalate"),
        ("Grep", {"path": "docs", "glob": ".env*"}, "escalate"),
        ("Grep", {}, "deny"),
        ("Grep", {"glob": "*.c"}, None),
        ("Read", {"file_path": ".env.example"}, None),
        ("Read", {"file_path": ".git/config"}, None),
        ("Write", {"file_path": "~/.claude/plans/a.md", "content": "\0"}, None),
    ]
    for tool, arguments, decision in cases:
        answer = agent.ask(agent.event(tool, arguments))
        assert (answer.raw and box.json("audit")[-1]["decision"]) == decision, arguments


@pytest.mark.parametrize("path", [".bailiff.yaml", ".cursor/hooks.json", ".env"])
def test_the_owner_can_allow_a_guarded_path(each_box, path):
    each_box.shell("mkdir docs; ln -s docs .cursor")
    agent = StandIn(each_box)
    event = agent.event("Write", {"file_path": path})
    row, answer = agent.ask_and_approve(event, scope="session")
    assert row["command"] == f"Write {each_box.path(path)}"
    assert answer.raw["hookSpecificOutput"]["permissionDecision"] == "allow"
    assert agent.ask(event).raw == answer.raw
    assert agent.ask(agent.event("Write", {"file_path": ".claude/settings.json"})).denial


def test_cursors_older_read_event_is_checked(box):
    agent = StandIn(box, "cursor")
    event = {"hook_event_name": "beforeReadFile", "workspace_roots": [str(box.workspace)]}
    assert agent.ask({**event, "file_path": str(box.path(".env"))}).denial
    assert not agent.ask({**event, "file_path": str(box.path("a"))}).denial


def test_a_file_written_to_tmp_is_found_by_the_next_command(each_box):
    agent = StandIn(each_box)
    path = os.path.join("/tmp", each_box.root.name + ".txt")
    assert agent.ask(agent.event("Write", {"file_path": path})).raw is None
    try:
        each_box.write(path, "note")
        assert agent.run(f"cat {path}").stdout == "note"
    finally:
        os.unlink(path)


def test_the_hooks_own_program_cannot_be_written(box):
    agent = StandIn(box)
    box.path("link").symlink_to(box.binary)
    for path in [str(box.binary), "link"]:
        assert "own program" in agent.ask(agent.event("Write", {"file_path": path})).denial
        assert agent.ask(agent.event("Read", {"file_path": path})).denial is None
