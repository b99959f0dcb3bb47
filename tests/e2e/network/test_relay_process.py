"""The confined children that read a run's traffic in place of the process that holds the key."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from box import eventually
from name_server import assert_names_are_found
from processes import confining_backends, script, start
from servers import echo_server, pins

SECRET = "planted-7f3a9c1e5b"

# Obeys one word a line, and prints how it went. It goes through the proxy if it is given one.
CLIENT = """
import base64, os, socket, sys, urllib.parse
def connect():
    if "HTTPS_PROXY" not in os.environ:
        return socket.create_connection(("a.test", sys.argv[1]), 30)
    proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
    login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    link = socket.create_connection((proxy.hostname, proxy.port), 30)
    head = f"CONNECT a.test:{sys.argv[1]} HTTP/1.1\\r\\nProxy-Authorization: Basic {login}\\r\\n\\r\\n"
    link.sendall(head.encode())
    assert b" 200 " in link.recv(99)
    return link
for word in map(str.strip, sys.stdin):
    try:
        if word == "connect":
            link = connect()
            link.sendall(b"reached")
        print("idle" if word == "idle" else link.recv(7).decode() or "ended", flush=True)
    except OSError as error:
        print(type(error).__name__, flush=True)
"""


class Run:
    def __init__(self, box, backend, port):
        box.configure(f"backend: {backend}\nautonomy: contained\n" + pins("a.test"))
        self.box = box
        line = f"{script(box, CLIENT)} {port}"
        options = {"stdin": subprocess.PIPE, "env": {"PLANTED_TOKEN": SECRET}}
        self.child = start(box, line, "--net", "a.test", **options)

    def say(self, word):
        print(word, file=self.child.stdin, flush=True)
        return self.child.stdout.readline().strip()

    def relays(self):
        pid = self.child.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [int(child) for child in children if status(child)["Name"] == "bailiff-relay"]

    def connect(self):
        """Makes a connection, which stays open, and returns the process that relays it."""
        assert self.say("connect") == "reached"
        [relay] = self.relays()
        return relay

    def finish(self):
        assert self.box.finish(self.child, "").returncode == 0
        return self.box.json("audit")[-1]


def status(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def is_alive(pid):
    try:
        return not status(pid)["State"].startswith("Z")
    except OSError:
        return False


def memory_of(pid):
    """All that it can write to, but for a sanitizer's vast reservations."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        pieces = []
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, rights = line.split()[:2]
            first, last = (int(end, 16) for end in span.split("-"))
            if rights.startswith("rw") and last - first < 64 << 20:
                pieces.append(os.pread(memory.fileno(), last - first, first))
    return b"".join(pieces)


@pytest.fixture
def server():
    with echo_server() as made:
        yield made


@confining_backends
def test_it_starts_at_first_use_confined_and_ends_with_the_run(each_box, backend, server):
    run = Run(each_box, backend, server.port)
    assert (run.say("idle"), run.relays()) == ("idle", [])
    relay = run.connect()
    assert run.connect() == relay
    confined, supervisor = status(relay), status(run.child.pid)
    assert (confined["NoNewPrivs"], int(confined["CapPrm"], 16)) == ("1", 0)
    assert int(confined["Seccomp_filters"]) == int(supervisor["Seccomp_filters"]) + 1
    record = run.finish()
    assert [(row["count"], row["sent_bytes"]) for row in record["connections"]] == [(2, 14)]
    assert record["notes"] == [] and not is_alive(relay)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
@confining_backends
def test_it_has_no_key_no_variable_and_no_file(box, backend, server):
    run = Run(box, backend, server.port)
    relay = run.connect()
    key = (box.state / "bailiff.key").read_bytes()

    def holdings(pid):
        memory = memory_of(pid)
        opened = [os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()]
        files = [path for path in opened if path.startswith("/") and path != "/dev/null"]
        return key in memory, SECRET.encode() in memory, files != []

    assert holdings(run.child.pid) == (True, True, True)
    assert holdings(relay) == (False, False, False)


@confining_backends
def test_killing_it_cuts_the_network_off(box, backend, server):
    run = Run(box, backend, server.port)
    os.kill(run.connect(), signal.SIGKILL)
    assert run.say("read") == "ConnectionResetError"  # and not an end that looks complete
    eventually(lambda: not run.relays(), "the supervisor to notice")
    assert run.say("connect").endswith(("Error", "gaierror"))
    assert (run.relays(), server.connections) == ([], 1)
    record = run.finish()
    assert record["notes"] == ["the network was cut off: the relay process died"]
    assert [row["verdict"] for row in record["connections"]] == ["allowed"]


def test_one_that_hangs_does_not_hold_the_run_up(box, server):
    run = Run(box, "linux", server.port)
    relay = run.connect()
    os.kill(relay, signal.SIGSTOP)
    assert "stopped answering" in json.dumps(run.finish()["notes"])
    assert not is_alive(relay)


@confining_backends
def test_it_dies_with_a_supervisor_that_is_killed(each_box, backend, server):
    run = Run(each_box, backend, server.port)
    relay = run.connect()
    os.kill(relay, signal.SIGSTOP)  # so that it cannot leave of its own accord
    eventually(lambda: status(relay)["State"].startswith("T"), "it to stop")
    run.child.kill()
    eventually(lambda: not is_alive(relay), "the relay process to die")


def test_a_confined_look_up_follows_the_machines_settings(box):
    assert_names_are_found(box, [box.binary, "run", "--wait", "60", "-c"])
