"""Where a run's hosts come from, and questions about others while it runs."""

import json
import os
import signal
import socketserver
import sqlite3
import time
from datetime import datetime

import declared
import pytest
from agents import StandIn
from box import eventually
from mcp_client import Client, text
from servers import Server
from tmux import Tmux, untick

NAMES = ["a.test", "b.test", "x.wild.test", *(f"h{number}.test" for number in range(20))]
PINS = f"hosts: {json.dumps(dict.fromkeys(NAMES, '127.0.0.1'))}"
FETCH = f"{declared.PYTHON} -I fetch.py"
PATIENT = ("--wait", "60")

# Each line of `targets` is tried in parallel, so the command's words never name a host.
CLIENT = """
import os, socket, time
from concurrent.futures import ThreadPoolExecutor

def fetch(target):
    host, port = target.split(":")
    try:
        with socket.create_connection((host, int(port))) as link:
            link.sendall(b"ping")
            return "ok" if link.makefile("rb").read() == b"pong!" else "no"
    except OSError:
        return "no"

for line in open(os.path.join(os.path.dirname(__file__), "targets")):
    if line == "stay\\n":
        time.sleep(50)
    with ThreadPoolExecutor(100) as pool:
        print(*pool.map(fetch, line.split()), flush=True)
"""


class Pong(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(4096)
        self.request.sendall(b"pong!")


@pytest.fixture
def server():
    with Server(Pong) as running:
        yield running


def prepare(box, server, *batches, config="autonomy: contained", network=""):
    box.configure(f"{config}\nnetwork: {{{PINS}, {network}}}\n")
    box.write("fetch.py", CLIENT)
    lines = [batch.replace(".test", f".test:{server.port}") for batch in batches]
    box.write("targets", "".join(f"{line}\n" for line in lines))


def start(box, *flags, line=FETCH, **options):
    return box.start("run", *flags, "-c", line, **options)


def unasked(box, *flags, line=FETCH):
    return box.finish(start(box, "--wait", "0", *flags, line=line)).stdout


def approve(box, *flags):
    [question] = box.pending()
    box.bailiff("approve", question["id"], *flags).check_returncode()
    return question


def questions(box):
    return [record for record in box.json("audit") if record["during"]]


def verdicts(record):
    return {(row["host"], row["verdict"]): row["count"] for row in record["connections"]}


@pytest.mark.parametrize("host", ["x.wild.test", "x.wild.test:{port}", "*.wild.test"])
@pytest.mark.parametrize("source", ["flag", "config", "rule", "manifest"])
def test_a_listed_host_is_reached_and_no_other(box, server, source, host):
    host = host.format(port=server.port)
    prepare(box, server, "x.wild.test a.test")
    if source == "flag":
        child = start(box, "--net", host)
        assert approve(box, "--scope", "session")["decision"] == "ask"
        assert box.finish(child).stdout == "ok no\n"
    elif source == "config":
        prepare(box, server, "x.wild.test a.test", network=f"allow: ['{host}']")
    elif source == "rule":
        rule = {"glob": "*fetch.py", "action": "sandbox", "net": [host]}
        prepare(box, server, "x.wild.test a.test", config=f"rules: [{json.dumps(rule)}]")
    if source == "manifest":
        declare(box, overrides={"network": [host], "read": ["${WORKSPACE}"]})
        assert declared.run(box).stdout == "ok no\n"
    else:
        assert unasked(box) == "ok no\n"
    assert server.connections == (2 if source == "flag" else 1)


def declare(box, **keys):
    command = [declared.PYTHON, "-I", str(box.path("fetch.py"))]
    declared.verified(box, command, f"network: {{{PINS}}}", **keys)


def test_a_host_that_the_command_names_is_an_ordinary_question(box, server):
    prepare(box, server)
    child = start(box, line=f"curl -s --http0.9 http://a.test:{server.port}/")
    question = approve(box)
    assert (question["decision"], question["during"]) == ("ask", None)
    assert box.finish(child).stdout == "pong!"


def test_the_command_carries_on_after_one_question(each_box, server):
    box = each_box
    prepare(box, server, "a.test " * 100, "a.test")
    child = start(box, *PATIENT, "--json")
    [question] = box.pending()
    [run] = box.json("audit", "--outcome", "running")
    assert (question["during"], question["command"]) == (run["id"], FETCH)
    assert question["diff"] == [{"op": "+", "kind": "net", "value": f"a.test:{server.port}"}]
    assert f"asked by run #{run['id']}" in box.bailiff("pending").stdout
    assert server.connections == 0
    approve(box)

    finished = box.finish(child)
    result = json.loads(finished.stdout)
    assert result["stdout"].split() == ["ok"] * 101
    assert finished.stderr.count(f"the connection to a.test:{server.port} waits") == 1
    [row] = result["connections"]
    assert (row["host"], row["port"], row["verdict"]) == ("a.test", server.port, "allowed")
    assert (row["count"], row["sent_bytes"], row["received_bytes"]) == (101, 404, 505)
    run, asked = box.json("audit")
    assert run["connections"] == [row]
    assert (asked["outcome"], asked["answered_by"], asked["scope"]) == ("success", "cli", "once")
    assert "allowed 101 times, sent 404 B" in box.bailiff("audit", "show", run["id"]).stdout
    assert box.bailiff("audit", "verify").returncode == 0
    assert "ok" not in unasked(box)


@pytest.mark.parametrize(("scope", "elsewhere"), [("session", "no no\n"), ("permanent", "ok ok\n")])
def test_lasting_answers_spare_that_command_only(box, server, scope, elsewhere):
    prepare(box, server, "a.test b.test")
    child = start(box, *PATIENT)
    for question in box.pending(2):
        box.bailiff("approve", question["id"], "--scope", scope).check_returncode()
    assert box.finish(child).stdout == "ok ok\n"
    assert unasked(box) == "ok ok\n"
    assert unasked(box, "--session", "other") == elsewhere
    assert unasked(box, line=f"{FETCH} again") == "no no\n"
    box.bailiff("grants", "revoke", box.json("grants")[0]["id"]).check_returncode()
    assert sorted(unasked(box).split()) == ["no", "ok"]


def test_a_lasting_answer_settles_the_same_question_of_another_run(box, server):
    prepare(box, server, "a.test")
    children = [start(box, *PATIENT) for _ in range(2)]
    box.bailiff("approve", box.pending(2)[0]["id"], "--scope", "session").check_returncode()
    assert [box.finish(child).stdout for child in children] == ["ok\n", "ok\n"]


def test_a_denial_is_remembered_and_other_hosts_go_on(box, server):
    prepare(box, server, "a.test b.test", "a.test b.test")
    child = start(box, *PATIENT)
    first, second = sorted(box.pending(2), key=lambda row: row["diff"][0]["value"])
    box.bailiff("deny", first["id"], "--message", "Use the mirror").check_returncode()
    approve(box)
    result = box.finish(child)
    assert result.stdout == "no ok\nno ok\n" and "by the owner: Use the mirror" in result.stderr
    assert len(questions(box)) == 2
    assert verdicts(box.json("audit")[0]) == {("a.test", "refused"): 2, ("b.test", "allowed"): 2}


def test_an_approval_written_without_the_key_does_not_count(box, server):
    prepare(box, server, "a.test")
    child = start(box, *PATIENT)
    [question] = box.pending()
    with sqlite3.connect(box.state / "bailiff.db") as database:
        seq, body = database.execute("SELECT seq, body FROM events ORDER BY seq DESC").fetchone()
        forged = json.dumps({"approved": json.loads(body)["asked"], "outcome": "pending"})
        database.execute(
            "INSERT INTO events SELECT seq + 1, time, 'answered', request, seq, mac, mac, ?"
            " FROM events WHERE seq = ?",
            (forged, seq),
        )
        database.execute("UPDATE requests SET last_event = ? WHERE id = ?", (seq + 1, question["id"]))
    database.close()
    (box.state / "live" / str(question["during"])).write_bytes(b"\0")
    box.bailiff("deny", question["id"]).check_returncode()
    assert box.finish(child).stdout == "no\n" and server.connections == 0


def test_the_timeout_stops_while_a_question_waits(box, server):
    prepare(box, server, "a.test")
    child = start(box, *PATIENT, "--timeout", "3")
    box.pending()
    time.sleep(3.2)
    approve(box)
    result = box.finish(child)
    assert (result.returncode, result.stdout) == (0, "ok\n")


def test_questions_expire_and_are_bounded(box, server):
    prepare(box, server, " ".join(NAMES), "a.test")
    result = box.finish(start(box, "--wait", "0.3"))
    assert set(result.stdout.split()) == {"no"} and server.connections == 0
    assert "expired unanswered" in result.stderr and "may ask about 16 hosts" in result.stderr
    assert [question["outcome"] for question in questions(box)] == ["expired"] * 16


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_question_goes_with_its_run(box, server, ending):
    prepare(box, server, "a.test")
    child = start(box, *PATIENT)
    [question] = box.pending()
    child.send_signal(ending)
    box.finish(child)
    eventually(lambda: box.json("pending") == [], "an empty queue")
    assert "is not waiting" in box.bailiff("approve", question["id"]).stderr


@pytest.mark.parametrize("held", [("--read", "~/.aws/credentials"), ("--env", "DEPLOY_TOKEN")])
def test_a_run_that_holds_a_secret_escalates(box, server, held):
    prepare(box, server, "a.test")
    box.write("~/.aws/credentials", "a stand-in")
    child = start(box, *PATIENT, *held, env={"DEPLOY_TOKEN": "a stand-in"})
    approve(box, "--confirm")
    [question] = box.pending()
    assert question["decision"] == "escalate" and held[1] in question["explanation"]
    assert box.bailiff("approve", question["id"]).returncode == 1
    approve(box, "--confirm")
    assert box.finish(child).stdout == "ok\n"


@pytest.mark.parametrize("where", ["config", "workspace"])
def test_autonomy_deny_is_never_asked_about(box, server, where):
    denying = "autonomy: deny\nrules: [{glob: '*fetch.py', action: sandbox}]"
    prepare(box, server, "a.test", config=denying if where == "config" else "autonomy: contained")
    if where == "workspace":
        box.write(".bailiff.yaml", denying)
    assert box.finish(start(box, *PATIENT)).stdout == "no\n"
    assert questions(box) == []


def test_a_deny_rule_beats_a_granted_host(box, server):
    prepare(box, server, "a.test")
    child = start(box, *PATIENT)
    approve(box, "--scope", "permanent")
    assert box.finish(child).stdout == "ok\n"
    box.write(".bailiff.yaml", "rules: [{glob: '*fetch.py', action: deny}]")
    assert box.finish(start(box, *PATIENT)).returncode == 126


def test_a_tool_is_asked_about_unless_its_network_is_immutable(box, server):
    prepare(box, server, "a.test")
    declare(box, base_preset="code_analyzer")
    assert box.bailiff("tool", "run", "t", *PATIENT).stdout == "no\n"
    assert questions(box) == []
    declare(box, overrides={"read": ["${WORKSPACE}"]})
    child = box.start("tool", "run", "t", *PATIENT)
    assert approve(box)["offers"] == []
    assert box.finish(child).stdout == "ok\n"


def test_a_ticket_stops_waiting_before_the_agent_does(box, server):
    prepare(box, server, "a.test")
    agent = StandIn(box)
    answer = agent.ask(agent.shell_event(FETCH, timeout=30000), "--wait", "100")
    child = box.spawn(["bash", "-c", answer.rewritten["command"]])
    question = approve(box)
    waits = datetime.fromisoformat(question["deadline"]) - datetime.fromisoformat(question["time"])
    assert 0 < waits.total_seconds() <= 24
    assert box.finish(child).stdout == "ok\n"


def test_an_mcp_call_waits_as_long_as_its_server_says(box, server):
    prepare(box, server, "a.test")
    client = Client(box, *PATIENT)
    call = client.start("run", command=FETCH)
    approve(box)
    assert text(client.result(call)).startswith("ok\n")


def test_only_an_open_console_makes_it_wait(box, server):
    prepare(box, server, "a.test")
    assert box.finish(start(box)).stdout == "no\n"
    with Tmux(box) as console:
        console.wait_for("Pending")
        assert unasked(box) == "no\n"
        child = start(box)
        console.ready(f"a.test:{server.port}", "run #3, whose connection waits")
        console.press("o")
        assert box.finish(child).stdout == "ok\n"
        console.wait_for("✓ net")
        pid = console.program()
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: not os.path.exists(f"/proc/{pid}/fd/0"), "the console's death")
    assert box.finish(start(box)).stdout == "no\n"
    assert len(questions(box)) == 1


def test_the_console_shows_connections_and_keeps_a_withheld_host_out(box, server):
    prepare(box, server, "a.test b.test", "stay")
    shown = (f"a.test:{server.port}  allowed, sent 4 B", f"b.test:{server.port}  refused")
    with Tmux(box, size=(140, 60)) as console:
        child = start(box, "--net", "a.test", "--net", "b.test")
        console.ready("b.test")
        console.press("e")
        untick(console, "b.test")
        console.press("o")
        assert child.stdout.readline() == "ok no\n"
        console.wait_for("● run")
        console.press("j")
        console.wait_for("Live output", *shown)
        child.terminate()
        box.finish(child)
        console.press("4")
        console.wait_for("interrupted", *shown)
    assert questions(box) == []


def test_the_notice_leaves_a_terminal_at_the_start_of_a_line(box, server):
    prepare(box, server, "a.test")
    with Tmux(box, f"bailiff run --wait 60 -- {FETCH}") as terminal:
        approve(box)
        terminal.wait_for("waits for the owner", "\nok\n")
