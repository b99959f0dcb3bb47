"""One suite for every backend that can run here. See conformance.py."""

import json
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest
from box import PATIENCE, eventually, remove_tree
from conformance import PROBES, Rig, providers
from installed import SUPPORT
from processes import states_of


@pytest.fixture(scope="session")
def shared():
    directory = Path(tempfile.mkdtemp(prefix="bf-shared-", dir="/var/tmp"))
    directory.chmod(0o755)
    yield directory
    remove_tree(directory)


@pytest.fixture(scope="session")
def tool(shared):
    source = SUPPORT / "conformance_tool.c"
    subprocess.run(["cc", "-static", "-s", "-o", shared / "tool", source], check=True)
    return shared / "tool"


@pytest.fixture(scope="session", params=providers(), ids=lambda provider: provider.name)
def provider(request, shared):
    if reason := request.param.missing():
        pytest.skip(reason)
    request.param.prepare(Path(tempfile.mkdtemp(dir=shared)))
    return request.param


@pytest.fixture
def rig(box, tool, provider):
    with provider.provide(box) as settings:
        yield Rig(box, tool, provider, settings)


def lingering():
    """A command that ends by itself, and that no other test's process has."""
    return f"./tool linger {2 * PATIENCE} {uuid.uuid4().hex}"


def assert_nothing_is_left(rig, command):
    eventually(lambda: not states_of(command), "the command's processes to end")
    eventually(lambda: not rig.provider.leftovers(rig.box), "the backend to clean up")


def last_record(rig):
    return rig.box.json("audit")[-1]


def test_status_streams_arguments_directory_and_environment(rig):
    rig.box.shell("git init -q .")
    rig.box.write("sub dir/here", "in the directory\n")
    words = ["two words", "", "it's \"$HOME\" `id` \\ *", "é\nx"]
    result = rig.run(
        'cat here; printf "[%s]" "$@"; echo "$GRANTED/${WITHHELD-unset}"; echo problem >&2; exit 7',
        *("--env", "GRANTED"),
        arguments=words,
        cwd=rig.box.path("sub dir"),
        env={"GRANTED": "a 'b' $c", "WITHHELD": "secret"},
    )
    echoed = "".join(f"[{word}]" for word in words)
    assert result.stdout == f"in the directory\n{echoed}a 'b' $c/unset\n", result
    assert "problem\n" in result.stderr
    assert result.returncode == 7
    record = last_record(rig)
    assert (record["backend"], record["exit_code"]) == (rig.provider.name, 7)


def test_input_and_output_pass_byte_for_byte(rig):
    data = bytes(range(256)) * 1024
    child = rig.start("cat", stdin=subprocess.PIPE, text=False)
    result = rig.box.finish(child, data)
    assert result.returncode == 0, result.stderr
    assert result.stdout == data


def test_a_line_changes_the_workspace(rig):
    rig.box.write("old")
    rig.box.write("changed", "one\n")
    result = rig.box.run("rm old && echo two >>changed && mkdir made && echo new >made/file")
    assert result.returncode == 0, result
    assert not rig.box.path("old").exists()
    assert rig.box.path("changed").read_text() == "one\ntwo\n"
    assert rig.box.path("made/file").read_text() == "new\n"


def test_a_missing_program_is_127(rig):
    child = rig.box.start("run", "--", "no-such-program")
    rig.box.approve_if_asked(child)
    assert rig.box.finish(child).returncode == 127


def test_timeout(rig):
    command = lingering()
    result = rig.run(f"trap '' TERM; {command} & wait", "--timeout", "500ms")
    assert result.returncode == 124, result
    assert last_record(rig)["outcome"] == "timeout"
    assert_nothing_is_left(rig, command)


@pytest.mark.parametrize("how", ["stop", "SIGTERM"])
def test_kill(rig, how):
    command = lingering()
    child = rig.start(f"echo started; {command} & wait")
    eventually(lambda: states_of(command) or child.poll() is not None, "the command")
    assert child.stdout.readline() == "started\n", rig.box.finish(child)  # so output streams
    if how == "stop":
        stopped = rig.box.bailiff("stop", last_record(rig)["id"])
        assert stopped.returncode == 0, stopped
    else:
        child.send_signal(signal.SIGTERM)
    assert rig.box.finish(child).returncode != 0
    assert last_record(rig)["outcome"] == "interrupted"
    assert_nothing_is_left(rig, command)


def test_what_a_command_leaves_running_is_ended(rig):
    command = lingering()
    child = rig.start(f"{command} >/dev/null 2>&1 &\nread line", stdin=subprocess.PIPE)
    eventually(lambda: states_of(command) or child.poll() is not None, "the command")
    result = rig.box.finish(child, "go\n")
    assert result.returncode == 0, result
    assert_nothing_is_left(rig, command)


def test_every_claim_holds(rig):
    report = json.loads(rig.box.bailiff("doctor", "--json").stdout)
    [backend] = [row for row in report["backends"] if row["name"] == rig.provider.name]
    assert backend["available"], backend
    claims = backend["enforces"]
    by_what_was_sent = rig.provider.checked_by_what_was_sent
    assert set(claims) <= set(PROBES), "a claim has no probe"
    assert not by_what_was_sent or "stand-in" in backend["checked"]
    rig.remote = backend["remote"]
    breaches = []
    for claim in claims:
        if claim in by_what_was_sent:
            by_what_was_sent[claim](rig)
        else:
            breaches += [(claim, what) for what, got in PROBES[claim](rig).items() if got]
    assert not breaches


@pytest.mark.parametrize(
    "provider",
    [provider for provider in providers() if provider.name in ("wsl", "e2b")],
    ids=lambda provider: provider.name,
    indirect=True,
)
def test_policy_on_a_remote_backend(rig):
    box, name = rig.box, rig.provider.name
    box.shell("git init -q . && git remote add origin git@listed.test:project")
    box.write("~/.ssh/id_ed25519", "a key", mode=0o600)
    box.write("~/.npmrc", "registry=https://listed.test/\n//listed.test/:_authToken=secret\n")
    assert ".ssh" in str(box.check("git push", "--backend", "linux")["needs"])
    for line in ["git push", "npm install"]:
        verdict = box.check(line)
        assert verdict["decision"] != "deny" and "/.ssh" not in str(verdict["needs"]), verdict
    private = box.write(box.outside / "private")
    assert box.check(f"cat {private}")["decision"] == "deny"
    failed = rig.run(f"echo 'cat: {private}: No such file or directory' >&2; exit 1")
    assert failed.returncode == 1 and "--read" not in failed.stderr

    config = json.loads((box.state / "config.yaml").read_text())
    box.configure(json.dumps({**config, "backend": "auto"}))
    assert box.check("ls", "--backend", name)["reasons"] == ["capability"]
    rule = {"prefix": "echo", "action": "sandbox", "backend": name}
    box.configure(json.dumps({**config, "backend": "auto", "rules": [rule]}))
    assert box.check("echo; touch x")["reasons"] == ["capability"]
    assert box.bailiff("run", "--wait", "0", "-c", "echo there | cat").stdout == "there\n"
    assert last_record(rig)["backend"] == name


@pytest.mark.parametrize("claim", PROBES)
def test_each_probe_gets_through_unconfined(box, tool, claim):
    attempts = PROBES[claim](Rig(box, tool))
    assert attempts and all(attempts.values()), attempts
