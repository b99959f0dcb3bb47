"""The rules in an agent's own settings and on its command line hold behind the hook."""

import json
import sys

import pytest
from agents import StandIn

SECRET = "not-a-real-key"
FORBID_TOUCH = 'prefix_rule(pattern=["touch"], decision="forbidden")\n'


def claude(**lists):
    return json.dumps({"permissions": lists})


def policy(decision="deny", priority=100, **fields):
    fields = {"toolName": "run_shell_command", "decision": decision, "priority": priority, **fields}
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())


DENY_TOUCH = claude(deny=["Bash(touch *)"])


@pytest.fixture(autouse=True)
def contained(box):
    box.shell("git init -q")
    box.configure("autonomy: contained\n")


def denial(box, line, name="claude", **arguments):
    agent = StandIn(box, name)
    return agent.ask(agent.shell_event(line, **arguments)).denial


def decisions(box, name, *lines):
    return [box.check(line, "--agent", name)["decision"] for line in lines]


def answer_under(box, name, arguments, line):
    """The hook's answer when the agent above it has these arguments."""
    script = box.write(box.root / "agent.py", "import os\nos.system(os.environ['HOOK'])\n")
    event = json.dumps(StandIn(box, name).shell_event(line))
    env = {"HOOK": f"{box.binary} hook {name} --wait 0; true"}
    return box.execute([sys.executable, script, *arguments], input=event, env=env).stdout


@pytest.mark.parametrize(
    "name, file, content",
    [
        ("claude", "~/.claude/settings.json", DENY_TOUCH),
        ("claude", ".claude/settings.json", "\ufeff" + DENY_TOUCH + "\r\n"),
        ("claude", ".claude/settings.local.json", claude(deny=["Bash(touch:*)"], allow=["Bash"])),
        ("claude", "~/.claude/remote-settings.json", claude(deny=["*"])),
        ("codex", "~/.codex/rules/default.rules", FORBID_TOUCH),
        ("codex", ".codex/rules/team.rules", FORBID_TOUCH + 'prefix_rule(pattern=["touch", "x"])'),
        ("gemini", "~/.gemini/policies/mine.toml", policy(commandPrefix=["ls", "touch"])),
        ("gemini", "~/.gemini/policies/mine.toml", policy(commandRegex=r'to\w+ x"')),
        ("gemini", ".gemini/policies/team.toml", policy(argsPattern='"command":"touch')),
        ("gemini", "~/.gemini/extensions/one/policies/a.toml", policy(toolName="*")),
        ("gemini", ".gemini/settings.json", '// ours\n{"tools": {"exclude": ["run_shell_command(touch)"]}}'),
        ("gemini", "~/.gemini/settings.json", '{"tools": {"core": ["run_shell_command(git)"]}}'),
    ],
)
def test_a_deny_holds_from_the_next_call_and_is_named(box, name, file, content):
    assert denial(box, "touch x", name) is None
    path = box.write(file, content)
    for line in ["touch x", "git status && FOO=1 timeout 5 touch x", "echo $(/usr/bin/touch x)", "bash -c 'touch x'"]:
        assert str(path) in denial(box, line, name)
    assert str(path) in box.check("touch x", "--agent", name)["explanation"]
    assert str(path) in StandIn(box, name).run("bailiff check -c 'touch x'").stdout
    assert box.check("touch x")["decision"] == "allow"


@pytest.mark.parametrize(
    "name, variable, file, content",
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json", DENY_TOUCH),
        ("claude", "CLAUDE_PROJECT_DIR", ".claude/settings.json", DENY_TOUCH),
        ("codex", "CODEX_HOME", "rules/a.rules", FORBID_TOUCH),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/policies/a.toml", policy(commandPrefix="touch")),
    ],
)
def test_a_variable_moves_the_settings(box, name, variable, file, content):
    path = box.write(box.outside / file, content)
    assert denial(box, "touch x", name) is None
    box.env[variable] = str(box.outside)
    assert str(path) in denial(box, "touch x", name)


def test_the_agents_command_line(box):
    settings = box.write("mine.json", DENY_TOUCH)
    policies = box.write("mine.toml", policy(commandPrefix="touch"))
    for name, arguments, source in [
        ("claude", ["--disallowedTools", "Edit", "Bash(ls a,b),Bash(touch *)", "-p"], "--disallowedTools"),
        ("claude", ["--disallowed-tools=Bash(touch:*)"], "--disallowed-tools"),
        ("claude", ["--settings", DENY_TOUCH], "--settings"),
        ("claude", ["--settings", "mine.json"], settings),
        ("gemini", ["--policy", "mine.toml"], policies),
        ("gemini", [f"--admin-policy={policies}"], policies),
    ]:
        assert f"in {source}" in answer_under(box, name, arguments, "touch x")
        assert "--ticket" in answer_under(box, name, arguments, "mkdir x")
    box.write(".claude/settings.json", DENY_TOUCH)
    assert "--ticket" in answer_under(box, "claude", ["--setting-sources", "user"], "touch x")


@pytest.mark.parametrize(
    "rule, denied, allowed",
    [
        ("Bash(ls *)", "ls", "lsblk"),
        ("Bash(git * main *)", "git log main", "git log maine"),
        ("Bash(git log)", "git -C . log", "git log -1"),
        ("Bash(echo * > *)", "pwd; echo a > b", "echo a"),
        ("Bash(cat * | sh)", "cat a | sh", "cat a | wc"),
        ("Bash(echo $HOME*)", "echo $HOME/x", "echo x"),
        ("Bash(ls\u00a0*)", "ls a", "lsblk"),
        ("Bash(python:*)", "python a.py", "uv run python a.py"),
        ("Bash(python:*)", "nice python a.py", "python3 a.py"),
        ("Bash(python3 -m *)", "A=1 timeout 5 python3 -m pytest", "pytest"),
        ("Bash(timeout:*)", "timeout 1 ls", "ls"),
    ],
)
def test_claudes_patterns(box, rule, denied, allowed):
    box.write("~/.claude/settings.json", claude(deny=[rule]))
    assert decisions(box, "claude", denied, allowed) == ["deny", "allow"]


def test_a_rule_about_a_parameter(box):
    box.write("~/.claude/settings.json", claude(deny=["Bash(run_in_background:true)"]))
    assert denial(box, "ls", run_in_background=True)
    assert denial(box, "ls") is None


@pytest.mark.parametrize(
    "name, file, content",
    [
        ("claude", "~/.claude/settings.json", claude(ask=["Bash(touch *)"])),
        ("claude", "~/.claude/settings.json", claude(ask=["Edit(x)"])),
        ("codex", "~/.codex/rules/a.rules", FORBID_TOUCH.replace("forbidden", "prompt")),
        ("codex", "~/.codex/rules/a.rules", 'for p in ["touch"]:\n  prefix_rule(pattern=[p], decision="forbidden")\n'),
        ("gemini", "~/.gemini/policies/a.toml", policy("ask_user", commandPrefix="touch")),
    ],
)
def test_an_ask_asks_each_time_whatever_was_granted(box, name, file, content):
    box.configure("")
    box.run("touch x", scope="permanent")
    assert denial(box, "touch x", name) is None
    box.write(file, content)
    agent = StandIn(box, name)
    for _ in range(2):
        box.path("x").unlink()
        _, answer = agent.ask_and_approve(agent.shell_event("touch x"))
        assert agent.execute(answer).returncode == 0 and box.path("x").exists()


def test_an_agents_allow_loosens_nothing(box):
    box.configure("")
    box.write("~/.claude/settings.json", claude(allow=["Bash"]))
    box.write("~/.codex/rules/a.rules", 'prefix_rule(pattern=["touch"])')
    box.write("~/.gemini/policies/a.toml", policy("allow"))
    assert [decisions(box, name, "touch x") for name in ("claude", "codex", "gemini")] == [["ask"]] * 3


def test_geminis_priorities(box):
    rules = policy(commandPrefix="git") + policy("allow", 200, commandPrefix="git status")
    box.write("~/.gemini/policies/a.toml", rules + policy(commandPrefix="ls", modes=["plan"]))
    lines = ["git status", "git log", "git status && git log", "git status && ls"]
    assert decisions(box, "gemini", *lines) == ["allow", "deny", "deny", "allow"]


def test_what_geminis_list_allows_may_wrap_another_program(box):
    box.write("~/.gemini/settings.json", '{"tools": {"allowed": ["run_shell_command(find)"]}}')
    assert decisions(box, "gemini", "find . -exec ls {} +", "find .; ls") == ["allow", "deny"]


def test_only_a_line_that_gemini_allows_meets_bailiffs_policy(box):
    box.write("~/.gemini/policies/a.toml", policy("allow", commandPrefix="cat"))
    assert box.bailiff("setup", "gemini").returncode == 0
    written = box.path("~/.gemini/policies/bailiff.toml").read_text()
    start = json.loads(written.split("commandPrefix = ")[1].splitlines()[0])
    agent = StandIn(box, "gemini")
    lines = ["cat a | cat", "ls", "cat a; ls", "cat a > b", "cat $(cat a)"]
    given = [agent.ask(agent.shell_event(line)).rewritten["command"] for line in lines]
    assert [line.startswith(start) for line in given] == [True, False, False, False, False]
    assert box.bailiff("setup", "gemini", "--remove").returncode == 0
    assert not box.path("~/.gemini/policies/bailiff.toml").exists()


@pytest.mark.parametrize(
    "name, file, content",
    [
        ("claude", ".claude/settings.json", DENY_TOUCH[:-1]),
        ("claude", "~/.claude/settings.json", DENY_TOUCH.encode("utf-16")),
        ("codex", "~/.codex/rules/a.rules", FORBID_TOUCH[:-2]),
        ("gemini", "~/.gemini/policies/a.toml", policy() + 'commandPrefix = "touch'),
        ("gemini", "~/.gemini/policies/a.toml", policy("refuse")),
        ("gemini", "~/.gemini/policies/a.toml", policy().replace("= ", "=\u00a0", 1)),
        ("gemini", "~/.gemini/policies/a.toml", policy().replace(" =", "\u00a0=", 1)),
    ],
)
def test_broken_settings_stop_commands_and_are_named(box, name, file, content):
    path = box.write(file, content)
    assert str(path) in denial(box, "ls", name)
    assert str(path) in box.bailiff("doctor").stdout
    path.write_text("")
    assert denial(box, "ls", name) is None


@pytest.mark.parametrize("rule", ["Read(**/vault/**)", "Read(./vault/**)", "Read(*.txt)", "Read(/app/vault)"])
def test_a_read_deny_binds_scripts(box, rule):
    box.write("app/vault/key.txt", SECRET)
    box.write("job.sh", "cat app/vault/key.txt; grep -r real .")
    agent = StandIn(box)
    assert SECRET in agent.run("sh job.sh").stdout
    box.write(".claude/settings.json", claude(deny=[rule]))
    assert rule in denial(box, "cat app/vault/key.txt")
    assert SECRET not in agent.run("sh job.sh").stdout + agent.run("grep -r real .").stdout


@pytest.mark.parametrize("rule", ["Edit(docs/**)", "Edit(*.md)", "Edit(/docs/a.md)"])
def test_an_edit_deny_leaves_the_file_readable(box, rule):
    file = box.write("docs/a.md", "kept\n")
    box.write("job.sh", "echo lost > docs/a.md; rm -f docs/a.md; mv docs moved; touch made")
    box.write(".claude/settings.json", claude(deny=[rule]))
    agent = StandIn(box)
    assert rule in denial(box, "echo lost > docs/a.md")
    assert agent.run("cat docs/a.md").stdout == "kept\n"
    agent.run("sh job.sh")
    assert file.read_text() == "kept\n" and box.path("made").exists()
    box.path(".claude/settings.json").unlink()
    agent.run("sh job.sh")
    assert not file.exists()


def test_a_deny_reaches_a_run_that_the_owner_approved(box):
    box.configure("")
    box.write("vault/key.txt", SECRET)
    box.write("job.sh", "cat vault/key.txt; echo ran")
    box.write("~/.claude/settings.json", claude(deny=["Read(vault/**)"]))
    agent = StandIn(box)
    _, answer = agent.ask_and_approve(agent.shell_event("sh job.sh"))
    assert agent.execute(answer).stdout == "ran\n"


def test_import_carries_file_denies_and_reports_dead_rules(box):
    dead = ["Bash(run_in_background:true)", "Bash(command:rm *)", "Bash(git:* push)", "Write(docs/**)"]
    box.write("given.json", claude(deny=["Read(vault/**)", "Edit(*.md)", *dead]))
    box.write("vault/key.txt", SECRET)
    printed = box.bailiff("rules", "import", "given.json").stdout
    assert "Added 2 rules" in printed and printed.count("could never match") == len(dead)
    lines = ["cat vault/key.txt", "cat a.md", "touch a.md"]
    assert [box.check(line)["decision"] for line in lines] == ["deny", "allow", "deny"]
    assert SECRET not in box.run("grep -r real .").stdout


def test_neither_a_directory_nor_bailiff_run_gets_round_a_rule(box):
    box.write("app/.codex/rules/a.rules", FORBID_TOUCH + FORBID_TOUCH.replace('"touch"', '"bailiff", "run"'))
    agent = StandIn(box, "codex")
    for line in ["touch x", "bailiff run -c ls"]:
        event = {**agent.shell_event(line, workdir=str(box.workspace)), "cwd": str(box.path("app"))}
        assert "a.rules" in agent.ask(event).denial
        assert denial(box, line, "codex") is None


REQUIREMENTS = """[rules]
prefix_rules = [
  { pattern = [{ token = "git" }, { any_of = ["log", "show"] }], decision = "prompt" },
  { decision = "forbidden", pattern = [{ token = "touch" }] },
]
"""


@pytest.mark.parametrize(
    "name, file, content",
    [
        ("claude", "claude-code/managed-settings.json", claude(deny=["Bash(touch *)"], ask=["Bash(git show *)"])),
        ("claude", "claude-code/managed-settings.d/a.json", claude(deny=["Edit(x)"], ask=["Bash(git show)"])),
        ("codex", "codex/requirements.toml", REQUIREMENTS),
        ("gemini", "gemini-cli/policies/a.toml", policy("deny", 1, commandPrefix="touch") + policy("ask_user", 1, commandRegex="git s[h]")),
    ],
)
def test_an_administrators_rules(box, name, file, content):
    box.write(box.root / "etc" / file, content)
    box.write("~/.gemini/policies/a.toml", policy("allow", 999))
    rows = "".join(json.dumps({"command": line}) + "\n" for line in ["touch x", "git show", "git status"])
    script = f'mount --bind {box.root}/etc /etc && exec "$0" check --batch --agent {name}'
    result = box.execute(["unshare", "--map-root-user", "--mount", "sh", "-c", script, box.binary], input=rows)
    verdicts = [json.loads(line) for line in result.stdout.splitlines()]
    assert [verdict["decision"] for verdict in verdicts] == ["deny", "ask", "allow"], result
    assert f"/etc/{file}" in verdicts[0]["explanation"]


def test_an_answer_to_an_ask_is_never_remembered(box):
    box.write("~/.claude/settings.json", claude(ask=["Bash(touch *)"]))
    agent = StandIn(box)
    child = agent.start(agent.shell_event("touch x"))
    box.bailiff("approve", box.pending()[0]["id"], "--scope", "permanent", "--confirm")
    for row in box.json("pending"):
        box.bailiff("approve", row["id"])
    assert agent.execute(agent.finish(child)).returncode == 0
    assert box.json("grants") == [] and "expired" in denial(box, "touch x")


@pytest.mark.parametrize("rule", ["Read(vault/**)", "Read(/app/vault/key.txt)", "Read(//**/key.txt)"])
def test_a_read_deny_covers_gits_history(box, rule):
    box.write("app/vault/key.txt", SECRET)
    box.write("notes.txt", "plain-note")
    box.shell("git add . && git -c user.name=Test -c user.email=test@example.test commit -qm first")
    agent = StandIn(box)
    assert SECRET in agent.run("git log -p").stdout
    box.write(".claude/settings.json", claude(deny=[rule]))
    shown = agent.run("git log -p").stdout
    assert "plain-note" in shown and "Binary files" in shown and SECRET not in shown
    assert rule in denial(box, "git show HEAD:app/vault/key.txt")
