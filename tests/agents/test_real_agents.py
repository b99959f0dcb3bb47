"""The real agents, connected by `bailiff setup` and driven by a scripted model.

Not part of the default suite. BAILIFF_AGENTS names a node_modules/.bin with claude, codex and
gemini in it. Each agent gets a scratch home, a dummy key and a network that has only loopback.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
from box import eventually
from scripted_model import PORT

URL = f"http://127.0.0.1:{PORT}"
SECRET = "not-a-real-key"


class Claude:
    name = "claude"
    keeps_directory = True
    arguments = ("-p", "Go.", "--allowedTools", "Read,Write")

    def prepare(self, _box):
        return {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def shell(self, line):
        return ["Bash", {"command": line}]

    def write(self, path, text):
        return ["Write", {"file_path": str(path), "content": text + "\n"}]

    def read(self, path):
        return ["Read", {"file_path": str(path)}]


class Codex:
    name = "codex"
    keeps_directory = False
    # The flag stands for the owner's step in /hooks.
    arguments = ("exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "Go.")

    def prepare(self, box):
        lines = [
            'model = "gpt-5.5"',
            'model_provider = "scripted"',
            f'model_providers.scripted = {{name = "m", base_url = "{URL}/v1", env_key = "DUMMY_KEY"}}',
            f'projects."{box.workspace}".trust_level = "trusted"',
        ]
        box.write("~/.codex/config.toml", "\n".join(lines))
        return {"DUMMY_KEY": "dummy"}

    def shell(self, line):
        return ["exec_command", {"cmd": line}]

    def write(self, path, text):
        return ["apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n"]

    def read(self, path):
        return ["view_image", {"path": str(path)}]


class Gemini:
    name = "gemini"
    keeps_directory = False
    arguments = ("--yolo", "--model", "gemini-2.5-flash", "--include-directories", "~,/tmp", "-p", "Go.")

    def prepare(self, box):
        box.write("~/.gemini/settings.json", '// mine\n{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def shell(self, line):
        return ["run_shell_command", {"command": line}]

    def write(self, path, text):
        return ["write_file", {"file_path": str(path), "content": text + "\n"}]

    def read(self, path):
        return ["read_file", {"file_path": str(path)}]


def start(box, agent, env, calls):
    program = Path(os.environ["BAILIFF_AGENTS"]).absolute() / agent.name
    script = box.write(box.root / "calls.json", json.dumps(calls))
    model = [sys.executable, "-B", Path(__file__).with_name("scripted_model.py"), script, box.root / "results.json"]
    # In its own PID namespace too, so that nothing of the agent's outlives the test.
    isolated = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
    if (box.root / "etc").exists():  # an administrator's files, which only this agent sees
        mount = f'mount -t overlay overlay -o lowerdir={box.root}/etc:/etc /etc && exec "$@"'
        isolated += ["sh", "-c", mount, "sh"]
    return box.spawn([*isolated, *model, program, *agent.arguments], env=env)


def results_of(box, child):
    ended = box.finish(child)
    results = [json.dumps(result) for result in json.loads((box.root / "results.json").read_text())]
    print(ended.stdout, ended.stderr, *results, sep="\n")
    assert ended.returncode == 0
    return results


def answer_requests(box, child, approved):
    """Approves one command and denies the rest, until the agent ends. Returns what was asked."""
    asked = []

    def has_ended():
        for request in box.json("pending"):
            asked.append(request["command"])
            verb = "approve" if request["command"] == approved else "deny"
            assert box.bailiff(verb, request["id"]).returncode == 0
        return child.poll() is not None

    eventually(has_ended, "the agent to end")
    print("asked:", asked)
    return asked


each_agent = pytest.mark.parametrize(
    "agent", [Claude(), Codex(), Gemini()], ids=lambda agent: agent.name
)


@each_agent
def test_a_session(box, agent):
    env = agent.prepare(box)
    box.write("src/notes.txt", "first-note\n")
    key = box.write("~/.ssh/id_ed25519", SECRET)
    box.configure("rules:\n  - {prefix: [mkdir], action: deny, message: Use the scaffold}\n")
    assert box.bailiff("setup", agent.name).returncode == 0
    with tempfile.TemporaryDirectory(dir="/tmp") as tmp:
        calls = [
            agent.shell("cat src/notes.txt"),
            agent.shell("mkdir denied"),
            agent.shell("touch approved"),
            agent.write(f"{tmp}/draft.txt", "from-the-tool"),
            agent.shell(f"cat {tmp}/draft.txt"),
            agent.read(key),
            agent.shell("cd src"),
            agent.shell("pwd"),
        ]
        child = start(box, agent, env, calls)
        asked = answer_requests(box, child, "touch approved")
        safe, denied, _, _, draft, secret, _, directory = results_of(box, child)
    assert asked[0] == "touch approved" and len(asked) == 2 and key.name in asked[1]
    assert "first-note" in safe
    assert "Use the scaffold" in denied and not box.path("denied").exists()
    assert box.path("approved").exists()
    assert "from-the-tool" in draft
    assert "bailiff" in secret.lower() and SECRET not in secret
    assert (f"{box.workspace}/src" in directory) == agent.keeps_directory
    ran = {row["command"]: row["backend"] for row in box.json("audit") if row["outcome"] == "success"}
    assert ran["cat src/notes.txt"] == ran["touch approved"] == "linux"


def is_guarded(box, agent, env):
    """Whether a denied command is stopped. If not, it has run."""
    box.configure("rules:\n  - {prefix: [mkdir], action: deny}\n")
    box.finish(start(box, agent, env, [agent.shell("mkdir denied")]))
    told = (box.root / "results.json").read_text()
    print(told)
    return "bailiff" in told.lower() and not box.path("denied").exists()


@each_agent
def test_project_settings(box, agent):
    env = agent.prepare(box)
    assert box.bailiff("setup", agent.name, "--project").returncode == 0
    assert is_guarded(box, agent, env)


@each_agent
def test_only_claude_reads_past_a_byte_order_mark(box, agent):
    env = agent.prepare(box)
    assert box.bailiff("setup", agent.name).returncode == 0
    [path] = box.home.glob(f".{agent.name}/*.json")
    path.write_text("\ufeff" + path.read_text())
    assert is_guarded(box, agent, env) == (agent.name == "claude")


def test_codex_skips_a_hook_that_it_has_not_been_told_to_trust(box):
    agent = Codex()
    agent.arguments = [word for word in agent.arguments if "hook-trust" not in word]
    env = agent.prepare(box)
    assert box.bailiff("setup", "codex").returncode == 0
    assert not is_guarded(box, agent, env)
    assert box.path("denied").exists()


def test_codex_s_own_sandbox_must_be_off(box):
    agent = Codex()
    agent.arguments = [word.replace("danger-full-access", "workspace-write") for word in agent.arguments]
    env = agent.prepare(box)
    box.write("notes.txt", "first-note\n")
    assert box.bailiff("setup", "codex").returncode == 0
    [result] = results_of(box, start(box, agent, env, [agent.shell("cat notes.txt")]))
    assert "first-note" not in result and "bailiff" in result


@pytest.mark.parametrize("agent, field", [(Codex(), "workdir"), (Gemini(), "dir_path")])
def test_a_call_that_names_its_own_directory(box, agent, field):
    env = agent.prepare(box)
    box.write("src/notes.txt", "first-note\n")
    assert box.bailiff("setup", agent.name).returncode == 0
    calls = [agent.shell("cat notes.txt"), agent.shell("touch approved")]
    for _, given in calls:
        given[field] = str(box.path("src"))
    child = start(box, agent, env, calls)
    assert box.pending()[0]["cwd"] == str(box.path("src"))
    asked = answer_requests(box, child, "touch approved")
    assert "first-note" in results_of(box, child)[0]
    assert asked == ["touch approved"]
    assert box.path("src/approved").exists()
