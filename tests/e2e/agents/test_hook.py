"""`bailiff hook` on an agent's shell tool."""

import json
import shlex
import signal
import sqlite3

import pytest
from agents import NAMES, StandIn

every_agent = pytest.mark.parametrize("name", NAMES)


@every_agent
def test_a_safe_command_runs_once_with_the_agents_fields(each_box, name):
    agent = StandIn(each_box, name)
    text = "it's \"é\" $HOME \\ \U0010ffab\n"
    command = f"cat <<'END'\n{text}END\nexit 3"
    fields = {"description": "Look", "timeout": 3_600_000, "run_in_background": False, "x": [1]}
    answer = agent.ask(agent.shell_event(command, **fields))
    assert {**answer.rewritten, "command": None} == {**fields, "command": None}
    result = agent.execute(answer)
    assert (result.returncode, result.stdout) == (3, text)
    (row,) = each_box.json("audit")
    assert (row["session"], row["cwd"]) == ("s-1", str(each_box.workspace))
    assert "Look" in row.values()
    assert agent.execute(answer).returncode == 125
    assert agent.ask(agent.shell_event(answer.rewritten["command"])).denial


@every_agent
def test_the_owner_is_asked_once_and_the_command_is_confined(each_box, name):
    agent = StandIn(each_box, name)
    each_box.write("job.sh", f"touch made {each_box.outside}/leak\n")
    _, answer = agent.ask_and_approve(agent.shell_event("sh job.sh"))
    assert not each_box.path("made").exists()
    agent.execute(answer)
    assert each_box.path("made").exists() and not (each_box.outside / "leak").exists()
    assert len(each_box.json("audit")) == 1
    each_box.shell("sh job.sh")
    assert (each_box.outside / "leak").exists()


@every_agent
def test_a_refusal_differs_from_no_answer(box, name):
    agent = StandIn(box, name)
    event = agent.shell_event("touch x")
    child = agent.start(event)
    box.bailiff("deny", box.pending()[0]["id"], "--message", 'use "make"')
    assert 'denied by the owner: use "make"' in agent.finish(child).denial
    assert "It was not refused" in agent.ask(event).denial


def test_the_wait_ends_before_the_deadline(box):
    agent = StandIn(box)
    assert "expired" in agent.ask(agent.shell_event("touch x"), "--deadline", "3").denial
    assert box.json("audit")[0]["outcome"] == "expired"


def test_the_agents_timeout_ends_the_command(box):
    assert StandIn(box).run("sleep 20", timeout=200).returncode == 124


def test_cd_lasts(each_box):
    agent = StandIn(each_box)
    sub = each_box.mkdir("a b")
    answer = agent.ask(agent.shell_event("cd 'a b'"))
    assert agent.execute(answer, after="\npwd -P").stdout == f"{sub}\n"


@pytest.mark.parametrize("name, key", [("gemini", "dir_path"), ("cursor", "working_directory")])
def test_a_calls_directory_is_not_its_workspace(box, name, key):
    agent = StandIn(box, name)
    assert "outside the workspace" in agent.ask(
        agent.shell_event("ls", **{key: str(box.outside)})
    ).denial
    box.write("sub/file")
    answer = agent.ask(agent.shell_event("ls", **{key: "sub"}))
    assert agent.execute(answer, cwd=box.path("sub")).stdout == "file\n"


def test_the_workspace_is_pinned(box):
    agent = StandIn(box)
    assert agent.run("ls").returncode == 0
    moved = {**agent.shell_event("ls"), "cwd": str(box.outside)}
    assert "outside the workspace" in agent.ask(moved).denial


@pytest.mark.parametrize(
    "written, shown",
    [
        ("bailiff run --read {o} --reason Why -c 'sh job.sh'", "sh job.sh"),
        ("bailiff run --read={o} -- sh job.sh 2>&1 | cat", "sh job.sh 2>&1 | cat"),
        (
            "cd sub && bailiff run --read ../../../outside -c 'sh ../job.sh' 2>&1 | cat",
            "cd sub && bash -c 'sh ../job.sh' 2>&1 | cat",
        ),
    ],
)
def test_bailiff_run_becomes_the_request(each_box, written, shown):
    agent = StandIn(each_box)
    each_box.mkdir("sub")
    each_box.write("job.sh", f"cat {each_box.write(each_box.outside / 'data', 'found')}")
    row, answer = agent.ask_and_approve(agent.shell_event(written.format(o=each_box.outside)))
    assert row["command"] == shown
    assert {"op": "+", "kind": "read", "value": str(each_box.outside)} in row["diff"]
    assert agent.execute(answer).stdout == "found"
    assert len(each_box.json("audit")) == 1


def test_a_host_can_be_requested(box):
    agent = StandIn(box)
    agent.start(agent.shell_event("bailiff run --net api.example.test:443 -c 'make'"))
    assert {"op": "+", "kind": "net", "value": "api.example.test:443"} in box.pending()[0]["diff"]


OWNERS_ONLY = [
    "bailiff approve 1",
    "bailiff apply 1",
    "bailiff rules add allow make",
    "bailiff grants revoke 1",
    "bailiff tool add t.yaml",
    "bailiff tool run t",
    "bailiff check --session other -c ls",
    "bailiff check --workspace .. -c ls",
    "bailiff check --batch",
    "bailiff check -c ls >log",
    "bailiff check -c ls; touch x",
    'bailiff check -c "$(touch x)"',
    "BAILIFF_HOME=x bailiff check -c ls",
    "bailiff file read x",
    "bailiff code --runtime sh x",
    "bailiff hook claude",
    "bailiff mcp",
    "bailiff setup claude --remove",
    "bailiff run -c 'bailiff deny 1'",
    "bailiff run --workspace .. -c ls",
    "bailiff run --session=other -c ls",
    "bailiff run --backend local -c ls",
    "bailiff run --ticket abc -c ls",
    "bailiff run --env BAILIFF_HOME -c ls",
    'bailiff run --net "$(cat host)" -c ls',
    "bailiff run >log -c ls",
    "bailiff run -c ls; bailiff run -c pwd",
    "cd sub; bailiff run --write out -c ls",
    "b'ail'iff run --session other -c ls",
    "env bailiff run --session other -c ls",
    "bash -c 'bailiff run --session other -c ls'",
    "BAILIFF_SESSION=other bailiff run -c ls",
    "env BAILIFF_HOME=x ls",
    "export BAILIFF_HOME=x",
]


def test_an_agent_cannot_act_as_the_owner(box):
    box.configure("autonomy: contained\n")
    agent = StandIn(box)
    for command in OWNERS_ONLY:
        assert " denied: " in (agent.ask(agent.shell_event(command)).denial or ""), command
    assert [row["outcome"] for row in box.json("audit")] == ["denied"] * len(OWNERS_ONLY)
    for command in ["bailiff --version", "bailiff run --help", "grep -r BAILIFF_HOME= bailiff"]:
        assert agent.ask(agent.shell_event(command)).rewritten, command


@every_agent
def test_bad_input_is_denied(box, name):
    agent = StandIn(box, name)
    good = json.dumps(agent.shell_event("ls")).encode()
    cases = [
        (b"", "JSON"),
        (good[:-1], "JSON"),
        (b"[" * 100_000, "JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "tool_name"),
        (good.replace(b'"ls"', b'"l\xffs"'), "JSON"),
        (good.replace(b'"ls"', b'"ls", "command": "pwd"'), "duplicate"),
        (agent.shell_event("ls\0; touch x"), "NUL"),
        (agent.shell_event(["ls"]), "not a string"),
        (agent.shell_event(None), "no command"),
        ({**agent.shell_event("ls"), "tool_input": "ls"}, "not an object"),
        ({**agent.shell_event("ls"), "hook_event_name": "beforeShellExecution"}, "bailiff setup"),
    ]
    for event, cause in cases:
        assert cause in agent.ask(event).denial, event
    assert "--frob" in agent.ask(good, "--frob").denial
    assert "--deadline" in agent.ask(good, "--deadline", "0").denial
    box.configure("autonomy: [")
    assert "config.yaml" in agent.ask(good).denial


def test_huge_input_and_lack_of_memory_are_denied(box):
    agent = StandIn(box)
    assert "larger than" in agent.ask(b" " * (33 << 20)).denial
    box.write("big", b" " * (30 << 20))
    line = "ulimit -v 30000; exec bailiff hook claude < big"
    assert "memory" in agent.finish(box.spawn(["bash", "-c", line])).denial


@pytest.mark.parametrize("arguments", [[], ["clod"]])
def test_an_unknown_agent_blocks_by_status(box, arguments):
    result = box.bailiff("hook", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and "claude" in result.stderr


@every_agent
def test_input_that_never_ends_is_denied_in_time(box, name):
    agent = StandIn(box, name)
    child = agent.start(None, "--deadline", "0.1")
    child.wait(60)
    assert "in time" in agent.finish(child).denial


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGSEGV, signal.SIGABRT])
def test_a_signal_or_crash_is_a_denial(box, number):
    agent = StandIn(box)
    child = agent.start(agent.shell_event("touch x"))
    box.pending()
    child.stderr.readline()  # it says that it waits
    child.send_signal(number)
    assert "stopped or crashed" in agent.finish(child).denial
    assert box.json("pending") == []


def test_a_locked_store_is_denied_in_time(box):
    agent = StandIn(box)
    agent.run("ls")
    holder = sqlite3.connect(box.state / "bailiff.db")
    holder.execute("BEGIN IMMEDIATE")
    assert "in time" in agent.ask(agent.shell_event("touch x"), "--deadline", "0.5").denial
    holder.close()


def test_a_store_that_cannot_be_written_is_denied(each_box):
    if each_box.execute(["id", "-u"]).stdout == "0\n":
        each_box.write(each_box.state, "root writes anywhere, but not below a file")
    else:
        each_box.root.chmod(0o555)
    line = f"bailiff hook claude <<'END'\n{json.dumps(StandIn(each_box).shell_event('ls'))}\nEND"
    answer = StandIn(each_box).finish(each_box.spawn(["bash", "-c", line]))
    assert str(each_box.state) in answer.denial


@every_agent
def test_an_agent_can_check_a_line_in_its_own_session(box, name):
    agent = StandIn(box, name)
    agent.ask_and_approve(agent.shell_event("touch x"), scope="session")
    assert box.check("touch x")["decision"] == "ask"

    def check(line, **options):
        answer = agent.ask(agent.shell_event(f"bailiff check --json -c {shlex.quote(line)}"))
        shell = {"BAILIFF_HOME": str(box.outside), "BAILIFF_SESSION": "other"}
        verdict = json.loads(agent.execute(answer, env=shell, **options).stdout)
        assert verdict["command"] == line
        return verdict["decision"]

    assert check("touch x") == "allow"
    assert check("echo 'a' \"$(touch x)\"") == "allow"
    assert check("bailiff pending") == "deny"
    assert check("ls", cwd=box.outside) == "ask"
    assert not box.path("x").exists() and len(box.json("audit")) == 1


def test_a_linked_worktree_under_claude_is_ordinary_work(each_box):
    box, agent = each_box, StandIn(each_box)
    box.configure("autonomy: contained\npaths: {deny: [secret]}\n")
    box.shell("git init -q && git commit -q --allow-empty -m first")
    box.shell("git config core.hooksPath checks && git worktree add -q .claude/worktrees/w")
    tree = box.path(".claude/worktrees/w")
    box.write(".claude/worktrees/forged/.git", (tree / ".git").read_text())
    box.shell(f"ln -s ../.. {tree}/up")
    assert agent.run("ls").returncode == 0

    def denial(name):
        return agent.ask(agent.event("Write", {"file_path": f"{tree}/{name}"})).denial

    assert denial("src/a.c") is None
    for name in [".claude/settings.json", ".git", "checks/pre-commit", ".env", "secret"]:
        assert denial(name), name
    for name in ["up/settings.json", "../forged/a.c", "../new/a.c", "../../../checks/pre-commit"]:
        assert denial(name), name

    def ask(line, cwd=tree):
        return agent.ask({**agent.shell_event(line), "cwd": str(cwd)})

    done = agent.execute(ask("echo a >a && git add a && git commit -qm second"), cwd=tree)
    assert done.returncode == 0, done
    assert "second" in box.shell("git log w")
    box.write(tree / "job.sh", "touch made; echo x >../../settings.json; echo x >.git")
    agent.execute(ask("sh job.sh"), cwd=tree)
    assert (tree / "made").exists() and not box.path(".claude/settings.json").exists()
    assert (tree / ".git").read_text().startswith("gitdir")
    assert " denied: " in ask("cat ../../../secret").denial
    assert ask(f"cd {box.workspace}").rewritten
    assert ask("touch a", cwd=tree.parent / "forged").denial
