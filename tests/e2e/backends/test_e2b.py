"""The e2b backend, against a stand-in. test_conformance.py has what all backends share."""

import json
import shutil
import signal
import struct
import subprocess
import time
import uuid
from pathlib import Path

import e2b_standin
import pytest
from box import PATIENCE, eventually
from e2b_standin import KEY, StandIn, end_event, event, frame
from installed import SOURCES
from processes import states_of

SDK = SOURCES / "tests/e2b"
CREATE = "POST /v2/sandboxes"
COMMAND = "ulimit -t"  # in the request that starts the owner's command, and in no other
EVERYTHING = ["0.0.0.0/0"]
CLOSED = {"allow_internet_access": False, "allowOut": [], "denyOut": EVERYTHING}


@pytest.fixture(scope="module")
def usable():
    if reason := e2b_standin.missing():
        pytest.skip(reason)


@pytest.fixture
def service(usable):
    with StandIn() as made:
        yield made


def connect(box, service, **settings):
    box.env.update(service.env)
    config = {"backend": "e2b", "autonomy": "contained", "backends": {"e2b": settings}}
    box.configure(json.dumps(config))
    return box


@pytest.fixture
def cloud(box, service):
    return connect(box, service)


def start(box, script, *flags, **options):
    """Starts a script, in which the analyser can see nothing."""
    name = f"./script-{uuid.uuid4().hex}"
    box.write(name, f"#!/bin/bash\n{script}\n", mode=0o755)
    child = box.start("run", *flags, "--", name, **options)
    box.approve_if_asked(child)
    return child


def run(box, script, *flags, **options):
    return box.finish(start(box, script, *flags, **options))


def sleeper():
    return f"sleep 100.{uuid.uuid4().int % 10**9}"


def test_the_official_sdk_accepts_the_stand_in(box, service):
    node = shutil.which("node")
    if not node or not (SDK / "node_modules" / "e2b").exists():
        pytest.skip("needs Node, and `npm install --prefix tests/e2b`")
    result = box.execute([node, SDK / "drive.js"], env=service.env)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "first": [0, "out\n", "err\n"],
        "copy": "content",
        "failed": 3,
        "echoed": "typed",
        "killed": -1,
        "running": [True, False],
    }
    [machine] = service.machines
    assert machine.asked["network"]["allowOut"] == ["a.test"]
    assert machine.rules == {**CLOSED, "allow_internet_access": True, "allowOut": ["b.test"]}
    assert machine.lifetime == 60


def test_a_session_keeps_its_sandbox_until_it_ends(each_box, service):
    box = connect(each_box, service, template="mine", idle_timeout="7m")
    assert run(box, "echo kept >~/installed; echo new >made").returncode == 0
    assert box.bailiff("file", "read", "made").stdout == "new\n"
    written = box.bailiff("file", "write", "made", input="replaced\n")
    assert written.returncode == 0, written
    assert run(box, "cat ~/installed made").stdout == "kept\nreplaced\n"
    assert run(box, "cat ~/installed", "--session", "other").returncode == 1
    first, second = service.machines
    assert (first.asked["templateID"], first.lifetime) == ("mine", 420)
    assert first.id in box.bailiff("backend", "status", "e2b").stdout
    assert f"destroyed the E2B sandbox {first.id}" in box.bailiff("session", "end").stdout
    assert service.alive() == [second]
    assert second.id in box.bailiff("backend", "prune").stdout
    assert not service.alive()
    assert not list((box.state / "e2b").iterdir())


def test_without_reuse_nothing_is_kept(box, service):
    assert run(connect(box, service, reuse=False), "echo hi").stdout == "hi\n"
    assert service.machines and not service.alive()


def test_a_tool_gets_a_sandbox_of_its_own(cloud, service):
    manifest = "name: greet\ndescription: Greet\ncommand: [echo, hi]\nbase_preset: file_processor\n"
    assert cloud.bailiff("tool", "add", cloud.write("greet.yaml", manifest)).returncode == 0
    assert cloud.bailiff("tool", "approve", "greet").returncode == 0
    child = cloud.start("tool", "run", "greet")
    cloud.bailiff("approve", cloud.pending()[0]["id"], "--confirm")
    result = cloud.finish(child)
    assert result.stdout == "hi\n", result
    assert service.machines and not service.alive()


def test_a_closed_reader_ends_the_command(cloud, service):
    command = f"yes {uuid.uuid4().hex}"
    child = start(cloud, command)
    assert child.stdout.readline()
    child.stdout.close()
    assert child.wait(PATIENCE) == 128 + signal.SIGPIPE
    assert not states_of(command) and service.alive()


def test_the_lease_is_renewed_and_lost_input_is_reported(cloud, service):
    def idle(handler):
        yield event(start={"pid": 7}) + event(keepalive={})
        eventually(lambda: service.sent("/timeout"), "the renewal")
        yield end_event(0)

    service.fail(COMMAND, lambda handler: handler.stream(idle(handler)))
    assert run(cloud, "true").returncode == 0
    assert json.loads(service.sent("/timeout")[0].body) == {"timeout": 900}
    service.fail("SendInput", lambda handler: handler.refuse(503, "busy"))
    result = cloud.finish(start(cloud, "cat", stdin=subprocess.PIPE), "text")
    assert result.returncode == 125 and "cannot send the command its input" in result.stderr


def test_an_expired_sandbox_is_replaced(cloud, service):
    run(cloud, "true")
    service.machines[0].live_for(-1)
    result = run(cloud, "echo again")
    assert (result.returncode, result.stdout) == (0, "again\n")
    assert "it had expired" in result.stderr


def test_runs_at_once_do_not_share_and_only_reset_takes_one_in_use(cloud, service):
    first = start(cloud, "echo up; read line", stdin=subprocess.PIPE)
    assert first.stdout.readline() == "up\n"
    second = run(cloud, "echo two >two")
    assert "was in use" in second.stderr and cloud.path("two").exists()
    assert cloud.bailiff("backend", "prune").returncode == 0
    assert service.alive() == service.machines[:1]
    assert cloud.bailiff("backend", "reset", "e2b", "--confirm").returncode == 0
    assert not service.alive()
    result = cloud.finish(first)
    assert result.returncode == 125 and "lost the command on E2B" in result.stderr


def test_network_rules_follow_each_run(cloud, service):
    run(cloud, "true")
    [machine] = service.machines
    assert machine.rules == CLOSED
    assert machine.asked["network"]["allowPublicTraffic"] is False
    run(cloud, "true", "--net", "*.b.test", "--net", "a.test:443")
    machine.rules["allowOut"].sort()
    listed = {"allow_internet_access": True, "allowOut": ["*.b.test", "a.test"]}
    assert machine.rules == {**listed, "denyOut": EVERYTHING}
    run(cloud, "true", "--net", "all")
    assert machine.rules == {"allow_internet_access": True, "allowOut": [], "denyOut": []}
    service.fail("PUT ", lambda handler: handler.refuse(500, "not now"))
    assert run(cloud, "true").returncode == 0
    assert [other.rules for other in service.alive()] == [CLOSED]


def test_the_whole_tree_is_killed_however_it_hides(cloud):
    hidden = sleeper()
    child = start(cloud, f"(env -i setsid {hidden} &); read line", stdin=subprocess.PIPE)
    eventually(lambda: states_of(hidden), "the process")
    result = cloud.finish(child, "\n")
    assert result.returncode == 0 and "killed 1 process left running" in result.stderr
    assert not states_of(hidden)


def test_ctrl_c_reaches_the_command_and_its_changes_come_back(cloud):
    child = start(cloud, "trap 'echo bye >note; exit 9' INT; echo up; while :; do sleep 0.1; done")
    assert child.stdout.readline() == "up\n"
    child.send_signal(signal.SIGINT)
    assert cloud.finish(child).returncode == 9
    assert cloud.path("note").read_text() == "bye\n"


def test_the_sandbox_goes_when_bailiff_is_killed(cloud, service):
    child = start(cloud, f"echo up; {sleeper()}")
    assert child.stdout.readline() == "up\n"
    child.kill()
    eventually(lambda: not service.alive(), "the sandbox to be destroyed")


def too_many(seconds):
    return lambda handler: handler.answer(429, {"message": "slow down"}, {"Retry-After": seconds})


def test_retry_after_is_obeyed_within_bounds(cloud, service):
    service.fail(CREATE, too_many(3600))
    result = run(cloud, "true")
    assert result.returncode == 125 and "try again in 3600 s" in result.stderr
    assert len(service.sent(CREATE)) == 1
    times = []
    service.fail(CREATE, lambda handler: (times.append(time.monotonic()), too_many(2)(handler)))
    service.fail(CREATE, lambda handler: (times.append(time.monotonic()), handler.control(service)))
    assert run(cloud, "echo through").stdout == "through\n"
    assert times[1] - times[0] >= 2


def test_retries_end(cloud, service):
    service.fail(CREATE, too_many(1), times=10)
    result = run(cloud, "true")
    assert result.returncode == 125 and "slow down" in result.stderr
    assert len(service.sent(CREATE)) == 5


def test_every_shape_of_stream(cloud, service):
    def answered(stream):
        service.fail(COMMAND, lambda handler: handler.stream(bytes([byte]) for byte in stream))
        return cloud.bailiff("run", "--", "true")

    begun = event(start={"pid": 7}) + event(keepalive={}) + event(data={"stdout": "aGkK"})
    for ending, status, words in [
        (end_event(0) + frame({}, 2), 0, ""),
        (end_event(125), 125, ""),
        (end_event(-signal.SIGTERM), 143, ""),
        (frame({"error": {"code": "not_found", "message": "gone"}}, 2), 125, "not_found: gone"),
        (frame({}, 2), 125, "stopped answering"),
        (end_event(0)[:-1], 125, "stopped answering"),
        (struct.pack(">BI", 0, 2**32 - 1), 125, "a message above"),
        (struct.pack(">BI", 0, 1) + b"{", 125, "damaged message"),
        (event(data={"stderr": "!!"}), 125, "not base64"),
        (event(end={"exitCode": 256}), 125, "impossible exit code"),
    ]:
        result = answered(begun + ending)
        assert (result.returncode, result.stdout) == (status, "hi\n"), result
        assert words in result.stderr if words else "lost the command" not in result.stderr


def test_a_failed_download_changes_nothing(cloud, service):
    cloud.write("file", "before")
    service.fail("GET /files", lambda handler: handler.refuse(502, "gone"))
    result = run(cloud, "rm file; exit 3")
    assert result.returncode == 125
    assert "status 3, but its changes were not brought back" in result.stderr
    assert cloud.path("file").read_text() == "before"


def command_lines():
    return subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, check=True).stdout


def test_secrets_stay_where_they_belong(cloud, service):
    cloud.write(".env", "PASSWORD=from-dotenv\n")
    alias = {"env": {"ALIAS": f"Bearer {KEY}"}, "stdin": subprocess.PIPE}
    child = start(cloud, "echo up; read line; env", "--env", "ALIAS", **alias)
    assert child.stdout.readline() == "up\n"
    shown = command_lines()
    assert b"bailiff-e2b run" in shown
    environment = cloud.finish(child, "\n").stdout
    assert "HOME=/home/user" in environment
    token = service.machines[0].token
    service.fail(COMMAND, lambda handler: handler.refuse(400, f"bad {KEY} and {token}"))
    failed = run(cloud, "true").stderr
    assert "bad *** and ***" in failed
    stored = b"".join(file.read_bytes() for file in cloud.state.glob("bailiff.db*"))
    bodies = b"".join(request.body for request in service.requests)
    for place in (shown, environment.encode(), stored, bodies):
        assert KEY.encode() not in place and token.encode() not in place
    assert b"from-dotenv" not in bodies
    for request in service.requests:
        assert ("X-API-Key" in request.headers) == ("/sandboxes" in request.line)
    assert [file.stat().st_mode & 0o777 for file in (cloud.state / "e2b").iterdir()] == [0o600]


def test_no_redirect_or_proxy_gets_the_key(cloud, service):
    with StandIn() as other:
        moved = {"Location": f"{other.url}/v2/sandboxes"}
        service.fail(CREATE, lambda handler: handler.answer(307, b"", moved))
        result = run(cloud, "true", env={"http_proxy": other.url, "ALL_PROXY": other.url})
        assert result.returncode == 125 and "redirects are not followed" in result.stderr
        assert not other.requests


@pytest.mark.parametrize(
    "flags, env, words",
    [
        ([], {"E2B_API_KEY": None}, "set E2B_API_KEY"),
        ([], {"E2B_API_KEY": "a\r\nb: c"}, "no space or control code"),
        ([], {"E2B_API_KEY": "e2b_wrong"}, "(check E2B_API_KEY): Invalid API key: ***"),
        (["--env", "E2B_API_KEY"], {}, "never given to a command"),
    ],
)
def test_refusals(cloud, service, flags, env, words):
    result = cloud.bailiff("run", "--wait", "0", *flags, "--", "true", env=env)
    assert result.returncode in (125, 126) and words in result.stderr, result
    assert not service.machines


def test_addresses_are_judged_before_any_is_contacted(cloud, service):
    for url, words in [
        ("http://api.example.test", "must be a plain https://"),
        ("http://127.0.0.1@api.example.test", "must be a plain https://"),
        ("http://127.0.0.1.example.test", "must be a plain https://"),
        ("https://api.example.test", "set both"),
    ]:
        result = cloud.execute(["bailiff-e2b", "check"], env={"E2B_API_URL": url})
        assert result.returncode == 125 and words in result.stderr
    assert cloud.execute(["bailiff-e2b", "check"]).returncode == 0
    assert not service.requests


def test_the_helper_is_found_in_a_moved_prefix_and_alone_links_libcurl(cloud):
    prefix = cloud.mkdir(cloud.outside / "bin").parent
    program = shutil.copy(cloud.binary, prefix / "bin")
    helper = shutil.copy(
        cloud.binary.with_name("bailiff-e2b"), cloud.mkdir(prefix / "libexec" / "bailiff")
    )
    shutil.copy(cloud.binary.with_name("bailiff-archive"), Path(helper).parent)
    assert cloud.execute([program, "run", "--", "echo", "hi"]).stdout == "hi\n"
    assert b"curl_easy_init" in Path(helper).read_bytes()
    assert b"curl_easy_init" not in Path(program).read_bytes()
