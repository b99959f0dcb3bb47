"""Routes by which an agent could pass the hook by."""

import json

import pytest
from agents import StandIn


@pytest.fixture(autouse=True)
def private(box):
    box.configure("paths: {deny: [private]}\n")
    box.write("private/deep/only.txt", "a")
    box.write("src/deep/plain.txt", "a")


def ask(box, name, tool, **arguments):
    agent = StandIn(box, name)
    return agent.ask(agent.event(tool, arguments))


@pytest.mark.parametrize("spelling", ["@{}", "@/{}", "file://{root}/{}", "file://localhost{root}/{}?x", "x%2f..%2F{}", "x%252f../{}"])
def test_geminis_spellings_of_a_path(box, spelling):
    for tool, field, rest in [("read_file", "file_path", "/deep/only.txt"), ("grep_search", "dir_path", "")]:
        closed, plain = (spelling.format(top + rest, root=box.workspace) for top in ("private", "src"))
        assert "paths.deny" in ask(box, "gemini", tool, **{field: closed}).denial
        assert ask(box, "gemini", tool, **{field: plain}).denial is None


def test_geminis_search_for_a_bare_name(box):
    def replace(name):
        return ask(box, "gemini", "replace", file_path=name, old_string="a", new_string="b")

    assert "paths.deny" in replace("only.txt").denial
    assert "paths.deny" in replace("@deep/only.txt").denial
    assert replace("plain.txt").rewritten["file_path"] == str(box.path("src/deep/plain.txt"))
    assert replace("elsewhere.txt").rewritten["file_path"] == str(box.path("elsewhere.txt"))
    box.write("src/only.txt", "a")
    assert "give its path in full" in replace("only.txt").denial


@pytest.mark.parametrize(
    "tool, field", [("Artifact", "file_path"), ("SendUserFile", "files"), ("Projects", "local_path"), ("LSP", "filePath")]
)
def test_tools_that_send_a_file_out(box, tool, field):
    def send(path):
        return ask(box, "claude", tool, **{field: [path] if field == "files" else path})

    assert box.bailiff("setup", "claude").returncode == 0
    assert tool in box.path("~/.claude/settings.json").read_text()
    assert "paths.deny" in send("private/deep/only.txt").denial
    assert send("src/deep/plain.txt").raw is None
    assert ask(box, "claude", tool, action="list").raw is None
    box.write(".claude/settings.json", '{"permissions": {"deny": ["Read(src/**)"]}}')
    assert "Read(src/**)" in send("src/deep/plain.txt").denial


def test_cursor_running_claudes_hook(box):
    cursor = StandIn(box, "cursor")

    def through_claudes_hook(line):
        return cursor.finish(StandIn(box).start(cursor.shell_event(line), "--wait", "0"))

    assert "paths.deny" in through_claudes_hook("cat private/deep/only.txt").denial
    assert cursor.execute(through_claudes_hook("cat src/deep/plain.txt")).stdout == "a"
    assert box.bailiff("setup", "cursor").returncode == 0
    assert through_claudes_hook("cat src/deep/plain.txt").rewritten is None


@pytest.mark.parametrize("owners", [{}, {"disableSkillShellExecution": True}, {"disableSkillShellExecution": False}])
def test_setup_switches_off_shell_lines_in_skills(box, owners):
    file = box.write("~/.claude/settings.json", json.dumps(owners))
    printed = box.bailiff("setup", "claude").stdout
    settings = json.loads(file.read_text())
    is_off = owners.get("disableSkillShellExecution", True)
    assert settings["disableSkillShellExecution"] == is_off
    assert "--bare" in printed and "--safe-mode" in printed
    assert ("disableSkillShellExecution" in box.bailiff("doctor").stdout) != is_off
    file.write_text(json.dumps({**settings, "model": "any"}))
    box.bailiff("setup", "claude", "--remove")
    assert json.loads(file.read_text()) == {**owners, "model": "any"}


def test_doctor_tells_an_earlier_setup_to_be_run_again(box):
    matcher = "Bash|Monitor|Read|Write|Edit|MultiEdit|NotebookEdit|Grep|Glob"
    hook = {"type": "command", "command": f"{box.binary} hook claude --deadline 600", "timeout": 600}
    box.write("~/.claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [hook]}]}}))
    box.bailiff("setup", "gemini")
    box.path("~/.gemini/policies/bailiff.toml").unlink()
    for name in ("claude", "gemini"):
        assert f"run `bailiff setup {name}`" in box.bailiff("doctor").stdout
        assert box.bailiff("setup", name).returncode == 0
        assert f"run `bailiff setup {name}`" not in box.bailiff("doctor").stdout


def test_doctor_names_a_variable_that_skips_hooks(box):
    box.bailiff("setup", "claude")
    assert "CLAUDE_CODE_SIMPLE" not in box.bailiff("doctor").stdout
    assert "CLAUDE_CODE_SIMPLE" in box.bailiff("doctor", env={"CLAUDE_CODE_SIMPLE": "1"}).stdout
