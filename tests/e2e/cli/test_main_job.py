"""A command is analysed, answered from the command line, run and recorded."""

import json
import os
import pty
import select

import pytest
from box import PATIENCE


def unasked(box, line, *flags, **options):
    return box.bailiff("run", "--wait", "0", *flags, "-c", line, **options)


def test_a_safe_command_runs_at_once_and_says_nothing(each_box):
    each_box.write("notes.txt")
    result = each_box.bailiff("run", "-c", "ls")
    assert (result.returncode, result.stdout, result.stderr) == (0, "notes.txt\n", "")
    [row] = each_box.json("audit")
    assert row["command"] == "ls"
    assert (row["risk"], row["decision"], row["answered_by"]) == ("safe", "allow", "policy")
    assert (row["outcome"], row["exit_code"], row["backend"]) == ("success", 0, "linux")
    assert row["capabilities"]["write"] == []


def test_once_is_used_up(each_box):
    notes = each_box.write("notes.txt")
    child = each_box.start("run", "--reason", "tidy up", "-c", "rm notes.txt")
    [request] = each_box.pending()
    assert (request["risk"], request["decision"]) == ("caution", "ask")
    assert request["diff"] == [{"op": "+", "kind": "write", "value": str(each_box.workspace)}]
    assert "tidy up" in each_box.bailiff("pending").stdout
    assert notes.exists()

    assert each_box.bailiff("approve", request["id"]).returncode == 0
    result = each_box.finish(child)
    assert result.returncode == 0
    assert f"bailiff approve {request['id']}" in result.stderr
    assert not notes.exists()
    [row] = each_box.json("audit")
    assert (row["answered_by"], row["scope"], row["outcome"]) == ("cli", "once", "success")

    assert each_box.bailiff("approve", request["id"]).returncode == 1
    assert unasked(each_box, "rm notes.txt").returncode == 126
    assert each_box.json("grants") == []


def test_session_lasts_for_that_session_until_it_ends(each_box):
    assert each_box.run("touch a", scope="session").returncode == 0
    assert unasked(each_box, "touch b").returncode == 0
    assert each_box.json("audit")[-1]["answered_by"] == "grant"
    assert unasked(each_box, "touch c", "--session", "other").returncode == 126
    assert each_box.bailiff("session", "end").returncode == 0
    assert unasked(each_box, "touch d").returncode == 126
    assert sorted(os.listdir(each_box.workspace)) == ["a", "b"]


def test_permanent_lasts_for_that_workspace_until_it_is_revoked(each_box):
    assert each_box.run("touch a", scope="permanent").returncode == 0
    assert each_box.bailiff("session", "end").returncode == 0
    assert unasked(each_box, "touch b", "--session", "other").returncode == 0
    assert unasked(each_box, "touch c", cwd=each_box.mkdir("~/another")).returncode == 126

    [grant] = each_box.json("grants")
    assert (grant["scope"], grant["pattern"], grant["uses"]) == ("permanent", "touch *", 1)
    assert grant["workspace"] == str(each_box.workspace)
    assert each_box.check("touch z")["decided_by"] == [f"grant {grant['id']} (touch *)"]
    assert each_box.bailiff("grants", "revoke", grant["id"]).returncode == 0
    assert unasked(each_box, "touch d").returncode == 126


def test_a_denial_reaches_the_requester_and_differs_from_expiry(each_box):
    notes = each_box.write("notes.txt")
    child = each_box.start("run", "-c", "rm notes.txt")
    each_box.bailiff("deny", each_box.pending()[0]["id"], "--message", "keep it")
    denied = each_box.finish(child)
    expired = each_box.bailiff("run", "--wait", "0.1", "-c", "rm notes.txt")
    assert (denied.returncode, expired.returncode) == (126, 126)
    assert "denied by the owner: keep it" in denied.stderr
    assert "expired" in expired.stderr and "denied" not in expired.stderr
    assert [row["outcome"] for row in each_box.json("audit")] == ["denied", "expired"]
    assert notes.exists()


def test_an_escalation_needs_its_confirmation(box):
    box.write("~/.ssh/key", "the key")
    child = box.start("run", "-c", "cat ~/.ssh/key")
    [request] = box.pending()
    assert (request["decision"], request["reasons"]) == ("escalate", ["path_sensitive"])
    assert box.bailiff("approve", request["id"]).returncode == 1
    assert child.poll() is None
    assert box.bailiff("approve", request["id"], "--confirm").returncode == 0
    assert box.finish(child).stdout == "the key"


def test_a_deny_rule_stops_the_whole_line(box):
    box.configure("autonomy: contained\nrules: [{prefix: [mkdir], action: deny, message: Not so}]")
    result = box.bailiff("run", "-c", "touch a; mkdir b")
    assert result.returncode == 126 and "Not so" in result.stderr
    assert os.listdir(box.workspace) == []
    assert box.json("audit")[0]["answered_by"] == "rule"


def test_a_new_grant_settles_the_requests_that_it_covers(box):
    children = [box.start("run", "-c", f"touch {name}") for name in "ab"]
    box.bailiff("approve", box.pending(2)[0]["id"], "--scope", "session")
    assert [box.finish(child).returncode for child in children] == [0, 0]
    assert [row["answered_by"] for row in box.json("audit")] == ["cli", "grant"]


def test_a_request_leaves_the_queue_with_its_process(box):
    child = box.start("run", "-c", "touch a")
    box.pending()
    child.kill()
    child.wait()
    assert box.json("pending") == []
    assert box.json("audit")[0]["outcome"] == "interrupted"


def test_a_path_that_moved_since_it_was_shown_is_refused(box):
    shown = box.write(box.outside / "shown", "shown")
    other = box.write(box.outside / "other", "never approved")
    child = box.start("run", "-c", f"cat {shown}")
    [request] = box.pending()
    shown.unlink()
    shown.symlink_to(other)
    box.bailiff("approve", request["id"])
    result = box.finish(child)
    assert (result.returncode, result.stdout) == (125, "")
    assert str(shown) in result.stderr.splitlines()[-1]


def test_an_argv_is_never_read_by_a_shell(box):
    result = box.bailiff("run", "--", "echo", "$HOME; touch x", "--json")
    assert result.stdout == "$HOME; touch x --json\n"
    assert box.json("audit")[0]["command"] == "echo '$HOME; touch x' --json"


@pytest.mark.parametrize(
    "arguments, status",
    [
        (["-c", "exit 7"], 7),
        (["--", "no-such-program"], 127),
        (["--timeout", "0.2", "-c", "sleep 30"], 124),
        (["--", "python3", "-c", "import os; os.abort()"], 134),
    ],
)
def test_exit_statuses(box, arguments, status):
    box.configure("autonomy: contained")
    assert box.bailiff("run", *arguments).returncode == status


def test_run_as_json(box):
    result = box.bailiff("run", "--json", "-c", r"printf 'a\0\377'; echo b >&2; exit 3")
    row = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (3, "")
    assert (row["stdout"], row["stderr"]) == ("a\0\U0010ffff", "b\n")
    assert (row["outcome"], row["exit_code"], row["timed_out"]) == ("success", 3, False)

    refused = json.loads(unasked(box, "touch a", "--json").stdout)
    assert (refused["outcome"], refused["exit_code"]) == ("expired", None)


def test_check_runs_and_records_nothing(box):
    row = box.check("cp /srv/in out.txt")
    assert (row["parsed"], row["risk"], row["decision"]) == (True, "caution", "ask")
    assert row["needs"] == {"read": ["/srv/in"], "write": [str(box.path("out.txt"))], "net": []}
    assert box.check("rm -rf /")["decision"] == "deny"
    assert box.check("if true")["parsed"] is False
    assert not box.state.exists()


def test_batch_answers_every_row_in_order(box):
    rows = '\ufeff{"command": "ls"}\r\n\nnot json\n{"command": "a\\u0000b"}\n{"command": "rm x"}'
    result = box.bailiff("check", "--batch", input=rows)
    decisions = [json.loads(line)["decision"] for line in result.stdout.splitlines()]
    assert decisions == ["allow", "deny", "deny", "ask"]
    assert result.returncode == 1 and "line 3: not JSON" in result.stderr


def test_listings_show_hostile_text_escaped(box):
    box.start("run", "--reason", "\x1b]0;x\x07", "-c", "touch '\x1b[2J\u202e\r'")
    box.pending()
    listing = box.bailiff("pending").stdout
    assert "\\x1b[2J\\u{202e}\\r" in listing and "\x1b" not in listing


def start_on_terminal(box, line):
    terminal, inner = pty.openpty()
    argv = ["setsid", "--ctty", "--wait", box.binary, "run", "-c", line]
    child = box.spawn(argv, stdin=inner, start_new_session=False)
    return child, open(terminal, "r+b", buffering=0), open(inner, "rb", buffering=0)


def test_the_question_comes_in_place_only_when_configured(box):
    box.configure("prompt: tty")
    child, terminal, inner = start_on_terminal(box, "touch a")
    with terminal, inner:
        shown = b""
        while b"[d]eny? " not in shown:
            assert select.select([terminal], [], [], PATIENCE)[0]
            shown += terminal.read(4096)
        terminal.write(b"s\n")
        assert box.finish(child).returncode == 0
    assert (box.json("audit")[0]["answered_by"], box.json("grants")[0]["scope"]) == ("tty", "session")


@pytest.mark.parametrize("config, line", [("", "touch a"), ("prompt: tty", "cat ~/.ssh/key")])
def test_typing_answers_neither_by_default_nor_an_escalation(box, config, line):
    box.configure(config)
    child, terminal, inner = start_on_terminal(box, line)
    with terminal, inner:
        assert "waits" in child.stderr.readline()
        terminal.write(b"o\n")
        assert box.bailiff("deny", box.pending()[0]["id"]).returncode == 0
        assert box.finish(child).returncode == 126
        assert terminal.read(4096) == b"o\r\n"


def test_listings_say_what_a_grant_holds(box):
    source = box.write("~/data.txt")
    terms = "cp *  up to caution, with read ~/data.txt, write in the workspace"
    child = box.start("run", "-c", f"cp {source} copy")
    [request] = box.pending()
    assert terms in box.bailiff("pending").stdout
    box.bailiff("approve", request["id"], "--scope", "session")
    assert box.finish(child).returncode == 0
    assert terms in box.bailiff("grants").stdout
    assert terms in box.bailiff("audit", "show", request["id"]).stdout

    box.write("~/.ssh/key")
    box.run("cat ~/.ssh/key", scope="session")
    assert "cat ~/.ssh/key  up to dangerous, with read ~/.ssh/key" in box.bailiff("grants").stdout


def test_a_computed_program_can_only_be_approved_once(box):
    box.write("name", "true")
    child = box.start("run", "-c", "$(cat name)")
    [request] = box.pending()
    assert "only be approved once" in box.bailiff("pending").stdout
    assert box.bailiff("approve", request["id"], "--scope", "session").returncode == 1
    assert box.bailiff("approve", request["id"]).returncode == 0
    assert box.finish(child).returncode == 0


@pytest.mark.parametrize("name", [".git", ".git/hooks", ".claude/commands", "~/.local/bin"])
def test_a_protected_directory_is_not_opened_by_making_it_the_workspace(box, name):
    box.configure("autonomy: contained")
    box.shell("git init -q")
    inside = box.mkdir(name)
    assert unasked(box, "touch new", "--workspace", ".", cwd=inside).returncode == 126
    assert not (inside / "new").exists()
    assert unasked(box, "ls", "--workspace", ".", cwd=inside).returncode == 0
    assert box.run("touch new", "--workspace", ".", cwd=inside, scope="session").returncode == 0
    assert unasked(box, "touch new", "--workspace", ".", cwd=inside).returncode == 0


def test_a_worktree_under_a_protected_name_is_an_ordinary_workspace(box):
    box.configure("autonomy: contained")
    box.shell("git init -q; git commit -q --allow-empty -m a; git worktree add -q .claude/w")
    assert unasked(box, "touch new", cwd=box.path(".claude/w")).returncode == 0


@pytest.mark.parametrize(
    "line, flags, explanation",
    [
        ("git commit -m x", [], "no rule or grant covers git commit yet"),
        ("$X", [], "what it would run cannot be told from its words"),
        ("ls", ["--env", "TOKEN"], "it needs the variable TOKEN"),
        ("ls", ["--timeout", "1h"], "it may run for 3600 s, longer than usual"),
        ("sudo ls", [], "sudo is blocked: it takes another user's privileges"),
    ],
)
def test_a_decision_explains_itself(box, line, flags, explanation):
    assert box.check(line, *flags)["explanation"] == explanation
