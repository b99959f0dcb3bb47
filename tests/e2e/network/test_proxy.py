"""The gateway, through the filtering proxy of the `landlock` backend. Every server is on loopback,
and every name is pinned or in a hosts file of the test's own, so nothing leaves this machine."""

import base64
import hashlib
import json
import socket
import socketserver
import subprocess
import textwrap
import time

import pytest
from box import eventually
from processes import script
from servers import Server, echo_server, free_port, http_server, pins

CLIENT = """
import base64, hashlib, os, socket, sys, urllib.parse
proxy = urllib.parse.urlsplit(os.environ["HTTPS_PROXY"])
login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()

def request(target, early=b""):
    link = socket.create_connection((proxy.hostname, proxy.port))
    head = f"CONNECT {target} HTTP/1.1\\r\\nProxy-Authorization: Basic {login}\\r\\n\\r\\n"
    link.sendall(head.encode() + early)
    return link

def status(link):
    head = b""
    while not head.endswith(b"\\r\\n\\r\\n"):
        head += link.recv(1) or sys.exit("no reply")
    return head.decode().splitlines()[0].partition(" ")[2]

def tunnel(target):
    link = request(target)
    assert status(link).startswith("200")
    return link
"""
PAYLOAD = "hashlib.shake_128(b'seed').digest(24_000_000)"


def configure(box, backend="landlock"):
    box.configure(f"backend: {backend}\nautonomy: contained\n" + pins("a.test", "b.test"))
    return box


def client(box, source):
    return script(box, CLIENT + textwrap.dedent(source))


def run(box, line, *grants, wrapper=(), flags=(), **options):
    """The result, as JSON. A connection that was not granted is refused, since nobody waits."""
    flags = [*flags, *(word for grant in grants for word in ("--net", grant))]
    child = box.spawn([*wrapper, box.binary, "run", "--json", *flags, "-c", line], **options)
    box.approve_if_asked(child)
    return json.loads(box.finish(child).stdout)


def fetch(box, url, options=""):
    """Hidden in a script, so that the line does not request the host."""
    box.write("fetch", f"#!/bin/sh\nexec curl -sS {options} {url}\n", mode=0o755)
    return "./fetch"


def verdicts(result):
    return [(row["host"], row["verdict"]) for row in result["connections"]]


def serving(function):
    class Handler(socketserver.StreamRequestHandler):
        handle = function

    return Server(Handler)


def read_head(handler):
    return b"".join(iter(handler.rfile.readline, b"\r\n")).decode()


@pytest.fixture
def with_hosts(box):
    """A wrapper under which the names that these tests do not pin are found without DNS."""
    if subprocess.run(["unshare", "-rmn", "true"], check=False).returncode != 0:
        pytest.skip("a hosts file of the test's own takes user namespaces")
    hosts = box.write(box.outside / "hosts", "::1 far.test\n127.0.0.1 far.test localhost\n")
    return ["unshare", "-rm", "sh", "-c", f'mount --bind {hosts} /etc/hosts && exec "$@"', "-"]


@pytest.mark.parametrize("options", ["", "--proxytunnel"])
def test_a_granted_host_is_reached_and_recorded(each_box, options):
    box = configure(each_box)
    with http_server() as server:
        result = run(box, fetch(box, f"http://a.test:{server.port}/", options), "a.test")
    assert result["stdout"] == "hello a.test\n"
    [row] = result["connections"]
    assert (row["host"], row["port"], row["verdict"]) == ("a.test", server.port, "allowed")
    assert row["sent_bytes"] > 40 and row["received_bytes"] > len(result["stdout"])


def test_a_refusal_names_the_flag(box):
    configure(box)
    with http_server() as server:
        line = fetch(box, f"http://b.test:{server.port}/", "-w '%{http_code}'")
        result = run(box, line, "a.test", "b.test:1")
        assert server.connections == 0
        assert run(box, line, "*.test")["stdout"] == "hello b.test\n200"
    assert result["stdout"].endswith(f"--net b.test:{server.port} requests it\n403")
    assert verdicts(result) == [("b.test", "refused")]


def test_failures_are_told_and_recorded(box):
    line = client(box, "for target in sys.argv[1:]: print(status(request(target)))")
    port = free_port()
    result = run(configure(box), f"{line} a.test:{port} all:80 '*.test:80' a.test", "a.test")
    refused, everything, wildcard, no_port = result["stdout"].splitlines()
    assert refused == f"502 bailiff: cannot reach a.test:{port}: Connection refused"
    assert everything.endswith("not the name of a host") and wildcard.endswith("name of a host")
    assert no_port.startswith("400")
    assert {verdict for _, verdict in verdicts(result)} == {"failed"}


def test_the_server_sees_neither_the_secret_nor_the_proxy(box):
    def reflect(handler):
        head = read_head(handler)
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + head.encode() + handler.rfile.read(4))

    with serving(reflect) as server:
        line = fetch(box, f"http://a.test:{server.port}/x?y", "-d body")
        seen = run(configure(box), line, "a.test")["stdout"]
    assert seen.startswith("POST /x?y HTTP/1.1\r\n") and seen.endswith("Connection: close\r\nbody")
    assert "proxy" not in seen.lower()


def test_only_the_run_can_use_its_proxy(box):
    line = script(box, "import os; print(os.environ['HTTPS_PROXY'], flush=True); input()")
    child = configure(box).start("run", "--net", "a.test", "-c", line, stdin=subprocess.PIPE)
    box.approve_if_asked(child)
    url = child.stdout.readline().strip()
    address = url.rpartition("@")[2]
    with http_server() as server:

        def through(proxy):
            return box.shell(f"curl -sw '%{{http_code}}' -x {proxy} http://a.test:{server.port}/")

        assert through(address) == "407"
        assert through(f"bailiff:{'0' * 32}@{address}") == "407"
        assert server.connections == 0
        assert through(url) == "hello a.test\n200"
    assert box.finish(child, "\n").returncode == 0


def test_git_works_through_it(box):
    box.shell(f"cd {box.outside}; git init -q .; git commit -qm one --allow-empty; git gc -q")
    with http_server(box.outside) as server:
        box.write("go", f"#!/bin/sh\ngit ls-remote http://a.test:{server.port}/.git", mode=0o755)
        assert "refs/heads/" in run(configure(box), "./go", "a.test")["stdout"]


@pytest.mark.parametrize("abi", ["4", "99"])
@pytest.mark.parametrize(
    "way",
    [
        "socket.socket().connect(to)",
        "socket.socket().sendto(b'x', socket.MSG_FASTOPEN, to)",
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', to)",
        "socket.socket(proto=socket.IPPROTO_MPTCP).connect(to)",
    ],
)
def test_no_way_round_the_proxy(box, way, abi):
    configure(box).env["BAILIFF_LANDLOCK_ABI"] = abi
    with echo_server() as server:
        line = script(box, f"import socket; to = ('127.0.0.1', {server.port}); {way}")
        if box.execute([line]).returncode != 0:
            pytest.skip("this kernel does not offer that way even unconfined")
        result = run(box, line, "a.test")
    if "whole network" in " ".join(result["gaps"]):
        pytest.skip("this kernel's Landlock has no rules for ports")
    assert "PermissionError" in result["stderr"] or "not supported" in result["stderr"]
    assert "proxy's port" in " ".join(result["gaps"])


def test_an_old_kernel_declares_the_whole_network(box):
    configure(box).env["BAILIFF_LANDLOCK_ABI"] = "3"
    with http_server() as server:
        result = run(box, fetch(box, f"http://a.test:{server.port}/"), "a.test")
    assert result["stdout"] == "hello a.test\n"
    assert "whole network" in " ".join(result["gaps"])


def test_a_published_port_is_bound_and_reached_directly(box):
    port = free_port()
    source = f"""
        import socket
        server = socket.create_server(("127.0.0.1", {port}))
        socket.create_connection(server.getsockname())
        print("served")
        """
    result = run(configure(box), script(box, source), flags=["--listen", port])
    assert result["stdout"] == "served\n"


def test_a_large_transfer_survives_back_pressure_and_a_half_close(box):
    def echo_at_the_end(handler):
        handler.wfile.write(handler.rfile.read())

    with serving(echo_at_the_end) as server:
        source = f"""
            payload = {PAYLOAD}
            link = request("a.test:{server.port}", early=payload[:10])
            link.sendall(payload[10:])
            link.shutdown(socket.SHUT_WR)
            status(link)
            print(link.makefile("rb").read() == payload)
            """
        result = run(configure(box), client(box, source), "a.test")
    assert result["stdout"] == "True\n"
    [row] = result["connections"]
    assert row["sent_bytes"] == row["received_bytes"] == 24_000_000


def test_bytes_in_flight_at_the_end_are_delivered(box):
    received = []

    def read_slowly(handler):
        digest = hashlib.sha256()
        while data := handler.rfile.read(200_000):
            digest.update(data)
            time.sleep(0.002)  # so that every buffer is full when the command exits
        received.append(digest.digest())

    with serving(read_slowly) as server:
        line = client(box, f"tunnel('a.test:{server.port}').sendall({PAYLOAD}); os._exit(0)")
        assert run(configure(box), line, "a.test")["exit_code"] == 0
        assert eventually(lambda: received) == [hashlib.sha256(eval(PAYLOAD)).digest()]


def test_a_server_that_breaks_off_is_not_taken_for_finished(box):
    def reset(handler):
        handler.rfile.read(1)
        handler.request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, b"\1\0\0\0\0\0\0\0")
        socket.close(handler.request.detach())

    with serving(reset) as server:
        line = client(box, f"link = tunnel('a.test:{server.port}'); link.send(b'x'); link.recv(1)")
        assert "ConnectionResetError" in run(configure(box), line, "a.test")["stderr"]


@pytest.mark.parametrize("limit, all_served", [("1024:4096", True), ("800:800", False)])
def test_hundreds_of_connections(box, limit, all_served):
    with echo_server() as server:
        source = f"""
            served = []
            for number in range(600):
                link = request("a.test:{server.port}")
                if (said := status(link)).startswith("200"):
                    served.append(link)
                else:
                    assert said.endswith("too many connections at once"), said
            for number, link in enumerate(served):
                link.sendall(b"%d" % number)
            print(sum(link.recv(9) == b"%d" % number for number, link in enumerate(served)))
            """
        wrapper = ["prlimit", f"--nofile={limit}"]
        result = run(configure(box), client(box, source), "a.test", wrapper=wrapper)
    assert int(result["stdout"]) == (600 if all_served else 272), result


def test_a_name_that_leads_to_a_local_address_needs_that_address(box, with_hosts):
    configure(box)
    with http_server() as server:
        line = fetch(box, f"http://far.test:{server.port}/")
        refused = run(box, line, "far.test", "all", wrapper=with_hosts)
        assert server.connections == 0
        # Nothing listens at the name's IPv6 address, so this takes a second attempt.
        granted = run(box, line, "far.test", f"localhost:{server.port}", wrapper=with_hosts)
    assert verdicts(refused) == [("far.test", "local_address")]
    assert "leads to a local address; --net " in refused["stdout"]
    assert granted["stdout"] == "hello far.test\n"


def test_only_an_admitted_name_is_looked_up(box, with_hosts):
    """In a network namespace whose only name server is the test's, which knows no name."""
    resolver = box.write(box.outside / "resolv.conf", "nameserver 127.0.0.1\n")
    source = f"""
        import fcntl, socket, struct, subprocess, sys, threading
        subprocess.run(["mount", "--bind", "{resolver}", "/etc/resolv.conf"], check=True)
        server = socket.socket(type=socket.SOCK_DGRAM)
        fcntl.ioctl(server, 0x8914, struct.pack("16sH22x", b"lo", 1))  # up
        server.bind(("127.0.0.1", 53))

        def serve():
            while True:
                query, sender = server.recvfrom(512)
                with open("{box.outside}/queries", "ab") as log:
                    log.write(query)
                if b"silent" not in query:
                    server.sendto(query[:2] + b"\\x81\\x83" + query[4:], sender)

        threading.Thread(target=serve, daemon=True).start()
        sys.exit(subprocess.run(sys.argv[1:]).returncode)
        """
    wrapper = [*with_hosts, "unshare", "-n", script(box, source, "isolated")]
    source = """
        abandoned = request("silent.test:1")
        print(status(request("withheld.test:1")), status(request("missing.test:1")), sep="\\n")
        """
    result = run(configure(box), client(box, source), "silent.test", "missing.test", wrapper=wrapper)
    withheld, missing = result["stdout"].splitlines()
    assert withheld.startswith("403") and "cannot look up missing.test" in missing
    details = {row["host"]: row["detail"] for row in result["connections"]}
    assert details["silent.test"] == "the command ended before it was connected"
    queries = (box.outside / "queries").read_bytes()
    assert b"missing" in queries and b"withheld" not in queries


@pytest.mark.parametrize("variable, port", [("HTTPS_PROXY", 443), ("http_proxy", 80)])
def test_the_owners_proxy_is_used_and_its_password_stays_out(box, with_hosts, variable, port):
    heads = []

    def upstream(handler):
        heads.append(read_head(handler))
        if len(heads) == 1:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\nspeaks first")
        else:
            handler.wfile.write(b"HTTP/1.1 407 hunter@2 is wrong\r\n\r\n")

    source = f"""
        print(tunnel("far.test:{port}").makefile().read())
        print(status(request("far.test:{port}")), os.environ)
        """
    with serving(upstream) as server:
        url = f"http://me:hunter%402@localhost:{server.port}/"
        result = run(
            configure(box),
            client(box, source),
            "far.test",
            flags=["--env", variable, "--env", "ALL_PROXY"],
            wrapper=with_hosts,
            env={variable: url, "ALL_PROXY": "socks5://me:hunter@localhost:1"},
        )
    assert heads[0].startswith(f"CONNECT far.test:{port} HTTP/1.1\r\n")
    assert f"Proxy-Authorization: Basic {base64.b64encode(b'me:hunter@2').decode()}" in heads[0]
    assert result["stdout"].startswith("speaks first\n502 ")
    assert "the upstream proxy answered 407" in result["stdout"]
    assert "hunter" not in json.dumps([result, box.json("audit")])


def test_a_held_connection_stops_the_clock_and_goes_on(box):
    with http_server() as server:
        line = fetch(box, f"http://b.test:{server.port}/")
        flags = ["--net", "a.test", "--timeout", "2", "--wait", "60"]
        child = configure(box).start("run", *flags, "-c", line)
        [first] = box.pending()
        assert box.bailiff("approve", first["id"], "--confirm").returncode == 0
        [question] = box.pending()
        time.sleep(2.2)  # past the timeout
        assert box.bailiff("approve", question["id"], "--confirm").returncode == 0
        result = box.finish(child)
    assert (result.returncode, result.stdout) == (0, "hello b.test\n")
