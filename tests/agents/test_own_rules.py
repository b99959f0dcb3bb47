"""What an agent refuses or allows by itself, it still refuses or allows behind the hook.

Each test runs twice. Without the hook it is the control, which shows what the real agent does.
"""

import json
import subprocess

import pytest
from test_real_agents import SECRET, Claude, Codex, Gemini, results_of, start

with_and_without = pytest.mark.parametrize("hooked", [False, True], ids=["control", "hooked"])


def policy(decision, prefix):
    return f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "{prefix}"\ndecision = "{decision}"\npriority = 100\n'


def drive(box, agent, hooked, arguments, calls):
    """Bailiff itself would allow every call."""
    env = agent.prepare(box)
    box.configure("autonomy: contained\npaths: {deny: [private]}\n")
    agent.arguments = arguments
    if hooked:
        assert box.bailiff("setup", agent.name).returncode == 0
    child = start(box, agent, env, [agent.shell(call) if isinstance(call, str) else call for call in calls])
    while child.poll() is None:
        for request in box.json("pending"):
            box.bailiff("deny", request["id"], "--message", "the owner was asked")
        try:
            child.wait(0.5)
        except subprocess.TimeoutExpired:
            continue
    results = results_of(box, child)
    assert bool(box.json("audit")) == hooked or not any(isinstance(call, str) for call in calls)
    return results


def made(box):
    return sorted(path.name for path in box.workspace.glob("by-*"))


@with_and_without
def test_claude(box, hooked):
    rules = {"deny": ["Bash(touch by-user*)", "Read(./vault/**)"], "ask": ["Bash(mkdir:*)"]}
    box.write("~/.claude/settings.json", json.dumps({"permissions": rules}))
    box.write(".claude/settings.local.json", '{"permissions": {"deny": ["Bash(touch by-local)"]}}')
    box.write("vault/key.txt", SECRET)
    box.write("app/vault/key.txt", SECRET)
    arguments = ["-p", "Go.", "--permission-mode", "dontAsk", "--allowedTools", "Bash(touch *)", "Bash(mkdir *)"]
    arguments += ["--disallowedTools", "Bash(touch by-flag)"]
    arguments += ["--settings", '{"permissions": {"deny": ["Bash(touch by-settings)"]}}']
    calls = ["cat vault/key.txt", "cat app/vault/key.txt", "mkdir by-asking", "ls && timeout 9 touch by-user"]
    calls += [f"touch by-{source}" for source in ("local", "flag", "settings", "allow")]
    results = drive(box, Claude(), hooked, arguments, calls)
    assert made(box) == ["by-allow"] and SECRET not in str(results)
    assert ("the owner was asked" in results[2]) == hooked


@with_and_without
def test_codex(box, hooked):
    rule = 'prefix_rule(pattern=["touch", "by-{}"], decision="{}")\n'
    box.write("~/.codex/rules/default.rules", rule.format("user", "forbidden") + rule.format("asking", "prompt"))
    box.write(".codex/rules/team.rules", rule.format("project", "forbidden"))
    calls = [f"ls && touch by-{source}" for source in ("user", "asking", "project", "allow")]
    drive(box, Codex(), hooked, Codex.arguments, calls)
    assert made(box) == ["by-allow"]


@with_and_without
@pytest.mark.parametrize("place", ["user", "--policy", "--allowed-tools"])
def test_gemini_without_a_screen(box, hooked, place):
    rules = policy("allow", "touch") + policy("deny", "touch by-denied").replace("100", "900")
    file = box.write("~/mine.toml" if place == "--policy" else "~/.gemini/policies/mine.toml", rules)
    flags = {"user": [], "--policy": [place, str(file)], "--allowed-tools": [place, "run_shell_command(touch)"]}
    calls = ["touch by-denied", "mkdir by-default", "touch by-allow"]
    drive(box, Gemini(), hooked, [*flags[place], "--model", "gemini-2.5-flash", "-p", "Go."], calls)
    assert made(box) == ["by-allow"]


@with_and_without
def test_geminis_paths(box, hooked):
    box.write("private/key.txt", SECRET)
    closed, plain = box.write("private/deep/only.txt", "old"), box.write("src/deep/plain.txt", "old")
    agent = Gemini()
    calls = [agent.read("@private/key.txt"), agent.read("%70rivate/key.txt")]
    for name in ("only.txt", "plain.txt"):
        calls.append(["replace", {"file_path": name, "old_string": "old", "new_string": "new", "instruction": "Do"}])
    results = drive(box, agent, hooked, ["--yolo", "--model", "gemini-2.5-flash", "-p", "Go."], calls)
    assert [SECRET in result for result in results[:2]] == [not hooked] * 2
    assert (closed.read_text(), plain.read_text()) == ("old" if hooked else "new", "new")


@with_and_without
def test_a_shell_line_in_a_skill(box, hooked):
    text = "---\nname: probe\ndescription: Probe\nallowed-tools: Bash(touch *)\n---\n!`touch by-skill`\n"
    box.write(".claude/skills/probe/SKILL.md", text)
    drive(box, Claude(), hooked, ["-p", "Go.", "--allowedTools", "Skill"], [["Skill", {"skill": "probe"}]])
    assert made(box) == ([] if hooked else ["by-skill"])


@with_and_without
@pytest.mark.parametrize(
    "agent, file, content",
    [
        (Claude, "claude-code/managed-settings.json", '{"permissions": {"allow": ["Bash"], "deny": ["Bash(touch by-admin)"]}}'),
        (Codex, "codex/rules/a.rules", 'prefix_rule(pattern=["touch", "by-admin"], decision="forbidden")'),
        (Codex, "codex/requirements.toml", '[[rules.prefix_rules]]\npattern = [{token = "touch"}, {any_of = ["by-admin"]}]\ndecision = "forbidden"'),
        (Gemini, "gemini-cli/policies/a.toml", policy("deny", "touch by-admin")),
    ],
    ids=["claude", "codex-rules", "codex-requirements", "gemini"],
)
def test_an_administrators_rule(box, hooked, agent, file, content):
    box.write(box.root / "etc" / file, content)
    drive(box, agent(), hooked, agent.arguments, ["touch by-admin", "touch by-allow"])
    assert made(box) == ["by-allow"]
