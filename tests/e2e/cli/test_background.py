"""`run --background`, `ps` and `stop`, from a shell, a hook and MCP."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest
from agents import StandIn
from box import eventually
from mcp_client import Client, text
from processes import Terminal
from servers import http_server

# It ends by itself, so that a failed test leaves nothing for long.
LASTING = "echo ready; sleep 120"

PYTHON_RUNS = "rules: [{prefix: [python3], action: sandbox}]\n"

SERVER = """
import http.server, signal, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"session")
signal.alarm(120)
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def stopping_all(box):
    yield box
    for row in box.json("ps"):
        box.bailiff("stop", row["id"])


@pytest.fixture
def box(box):
    yield from stopping_all(box)


@pytest.fixture
def owner(each_box):
    yield from stopping_all(each_box)


@pytest.fixture
def host_port():
    """A server of the host's, whose port a session's server will also use."""
    with http_server() as server:
        yield server.port


def start(box, line=LASTING, *flags):
    result = box.bailiff("run", "--background", "--json", "--wait", "0", *flags, "-c", line)
    row = json.loads(result.stdout)
    assert (result.returncode, row["outcome"]) == (0, "running"), result
    return row["id"]


def show(box, id):
    return box.json("ps", id)[0]


def ids(box, *flags):
    return [row["id"] for row in box.json("ps", *flags)]


@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_it_detaches_and_can_be_read_and_stopped(owner, backend):
    owner.configure(f"backend: {backend}\n")
    assert owner.bailiff("ps").stdout == "Nothing is running.\n"
    result = owner.bailiff("run", "--background", "-c", LASTING)
    assert result.returncode == 0 and "'bailiff stop 1' ends it" in result.stderr, result
    (row,) = owner.json("ps")
    assert (row["background"], row["capabilities"]["timeout_ms"]) == (True, 0)
    assert row["requester"] != "bailiff"
    eventually(lambda: "| ready" in owner.bailiff("ps", 1).stdout)
    assert owner.bailiff("stop", 1).stdout == "Stopped #1.\n"
    assert ids(owner) == []
    assert (show(owner, 1)["outcome"], show(owner, 1)["output"]) == ("interrupted", "ready\n")
    for id, cause in [(1, "has ended"), (9, "no request #9"), ("x", "'x'")]:
        failed = owner.bailiff("stop", id)
        assert failed.returncode != 0 and cause in failed.stderr, failed


def test_the_owner_sees_that_it_lasts_and_a_refusal_comes_back(box):
    child = box.start("run", "--background", "-c", "touch x")
    (row,) = box.pending()
    assert "in the background: until the session ends" in box.bailiff("pending").stdout
    box.bailiff("deny", row["id"])
    assert box.finish(child).returncode == 126


def test_a_requester_that_dies_while_it_waits_withdraws_the_request(box):
    child = box.start("run", "--background", "-c", "touch x")
    box.pending()
    child.kill()
    eventually(lambda: not box.json("pending"))


def test_it_outlives_the_terminal_that_started_it(box):
    with Terminal(box) as terminal:
        assert "ends it" in terminal.output_of(f"bailiff run --background -c '{LASTING}'")
        assert "42" in terminal.output_of("echo $((6 * 7))")
    assert box.bailiff("stop", 1).stdout == "Stopped #1.\n"


def test_a_timeout_that_is_given_still_holds(box):
    box.bailiff("run", "--background", "--timeout", "0.5", "-c", LASTING)
    eventually(lambda: show(box, 1)["outcome"] == "timeout")


def test_ending_a_session_stops_only_its_own(box):
    own, other = start(box), start(box, LASTING, "--session", "other")
    assert ids(box, "--session", "other") == [other]
    box.bailiff("session", "end").check_returncode()
    eventually(lambda: ids(box) == [other])
    assert show(box, own)["outcome"] == "interrupted"


def test_it_does_not_keep_an_idle_session_alive(box):
    id = start(box)
    with closing(sqlite3.connect(box.state / "bailiff.db", timeout=30)) as database, database:
        database.execute("UPDATE sessions SET last_seen = last_seen - 13 * 3600 * 1000")
    eventually(lambda: show(box, id)["outcome"] == "interrupted")
    assert "no session" in box.bailiff("session", "end").stderr


def test_only_its_session_reaches_its_port_and_never_the_hosts(owner, host_port):
    owner.configure(PYTHON_RUNS)
    owner.write("serve.py", SERVER)
    fetch = f"curl -sS localhost:{host_port}"
    id = start(owner, f"python3 serve.py {host_port}")
    eventually(lambda: show(owner, id)["ports"] == [host_port])
    assert owner.shell(fetch) == "hello localhost\n"
    assert owner.bailiff("run", "--wait", "0", "-c", fetch).stdout == "session"
    assert owner.check(f"{fetch} | sh")["decision"] == "escalate"
    assert owner.check(f"{fetch} -o page")["needs"]["net"] == []
    assert owner.check(fetch, "--session", "other")["needs"]["net"] == [f"localhost:{host_port}"]
    owner.write("fetch.sh", fetch)
    owner.configure("autonomy: contained\n")
    assert owner.bailiff("run", "-c", "sh fetch.sh").stdout == "session"
    stranger = owner.bailiff("run", "--session", "other", "-c", "sh fetch.sh")
    assert stranger.returncode != 0 and stranger.stdout == ""
    owner.bailiff("stop", id).check_returncode()
    assert owner.check(fetch)["decision"] != "allow"


def test_a_grant_for_the_hosts_port_does_not_displace_the_sessions_server(box, host_port):
    box.configure(PYTHON_RUNS)
    box.write("serve.py", SERVER)
    box.write("fetch.sh", f"curl -sS localhost:{host_port}")
    flags = ["--net", f"localhost:{host_port}"]
    assert box.run("sh fetch.sh", *flags, scope="session").stdout == "hello localhost\n"
    id = start(box, f"python3 serve.py {host_port}")
    eventually(lambda: show(box, id)["ports"])
    assert box.bailiff("run", "--wait", "0", "-c", "sh fetch.sh").stdout == "session"


@pytest.mark.parametrize(
    "name, tool, fields",
    [
        ("claude", "Bash", {"run_in_background": True, "timeout": 1}),
        ("claude", "Monitor", {}),
        ("gemini", "run_shell_command", {"is_background": True}),
        ("cursor", "Shell", {"is_background": True}),
        ("cursor", "Shell", {"block_until_ms": 0}),
    ],
)
def test_under_the_agents_own_flag_it_stays_attached(box, name, tool, fields):
    agent = StandIn(box, name)
    answer = agent.ask(agent.event(tool, {"command": LASTING, **fields}))
    child = box.spawn(["bash", "-c", answer.rewritten["command"]])
    assert child.stdout.readline() == "ready\n"
    (row,) = box.json("ps")
    assert (row["background"], row["capabilities"]["timeout_ms"]) == (True, 0)
    box.bailiff("session", "end", agent.session).check_returncode()
    assert box.finish(child).returncode != 0


def test_an_agent_sees_and_stops_only_its_own(box):
    agent, other = StandIn(box), start(box)
    assert agent.run(f"bailiff run --background -c '{LASTING}'", timeout=1).returncode == 0
    (own,) = [json.loads(line)["id"] for line in agent.run("bailiff ps --json").stdout.splitlines()]
    for line in [f"bailiff ps {other}", f"bailiff stop {other}"]:
        refused = agent.run(line)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "in this session" in refused.stderr
    assert agent.ask(agent.shell_event(f"bailiff stop --session test {other}")).denial
    assert agent.run(f"bailiff stop {own}").returncode == 0
    assert ids(box) == [other]


def test_a_kill_that_comes_to_nothing_points_to_ps_and_stop(box):
    agent = StandIn(box)
    line = "pkill -x no-such-name"
    assert "bailiff stop ID" in agent.ask(agent.shell_event(line)).denial
    assert "bailiff stop ID" in box.bailiff("run", "--wait", "0", "-c", line).stderr
    assert "bailiff stop ID" in box.run(line).stderr
    assert "'ps' and 'stop'" in text(Client(box, "--wait", "0").call("run", command=line))
    assert "bailiff stop" not in box.bailiff("run", "-c", "false").stderr


def test_mcp_starts_reads_and_stops_its_own(box):
    other = start(box)
    client = Client(box, env={"BAILIFF_SESSION": None})
    started = client.call("run", command=LASTING, background=True)
    assert not started["isError"], started
    id = started["structuredContent"]["id"]
    assert [row["id"] for row in client.call("ps")["structuredContent"]["runs"]] == [id]
    eventually(lambda: client.call("ps", id=id)["structuredContent"]["output"] == "ready\n")
    assert client.call("ps", id=other)["isError"] and client.call("stop", id=other)["isError"]
    assert not client.call("stop", id=id)["isError"]
    assert not client.call("run", command=LASTING, background=True)["isError"]
    assert len(ids(box)) == 2
    client.close()
    eventually(lambda: ids(box) == [other])


def test_mcp_offers_ports_and_sockets(box):
    with socket.socket(socket.AF_UNIX) as service:
        path = str(box.outside / "service")
        service.bind(path)
        client = Client(box)
        result = client.call("check", command="true", listen=[3000], socket=[path])
        adds = result["structuredContent"]["adds"]
        assert (adds["listen"], adds["socket"]) == (["3000"], [path])
        assert "1 to 65535" in text(client.call("check", command="true", listen=[70000]))
