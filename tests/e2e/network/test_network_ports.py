"""Loopback on `linux`: the command's own, one port of the host's, and published servers."""

import json
import socket

import pytest
from box import PATIENCE, eventually
from network_probes import PRELUDE, connections, python
from processes import script
from servers import echo_server, free_port


def serve(box, address, port):
    """Starts a sandboxed server that echoes one connection, and waits until it listens."""
    family = "AF_INET6" if ":" in address else "AF_INET"
    program = f"""
server = socket.create_server(('{address}', {port}), family=socket.{family})
print('ready', flush=True)
peer = server.accept()[0]
peer.sendall(peer.recv(7))
"""
    child = box.start("run", "--listen", port, "-c", script(box, PRELUDE + program))
    box.approve_if_asked(child)
    assert child.stdout.readline() == "ready\n", box.finish(child)
    return child


def test_own_loopback_needs_no_grant_and_is_not_recorded(each_box):
    program = """
for address, family in ('127.0.0.1', socket.AF_INET), ('::1', socket.AF_INET6), ('', socket.AF_INET):
    server = socket.create_server((address, 0), family=family)
    socket.create_connection(server.getsockname()[:2]).sendall(b'own')
    print(server.accept()[0].recv(3).decode())
"""
    assert python(each_box, program) == ["own"] * 3
    assert connections(each_box) == []


def test_a_grant_opens_one_port_of_the_host(each_box):
    with echo_server() as granted, echo_server() as other:
        program = f"for host in 'localhost', '127.0.0.1', '::1': print(echo(host, {granted.port}))\n"
        program += f"print(echo('localhost', {other.port}))"
        said = python(each_box, program, "--net", f"localhost:{granted.port}")
        assert (said, other.connections) == (["reached"] * 3 + ["blocked"], 0)
        control = script(each_box, PRELUDE + f"print(echo('localhost', {other.port}))")
        assert each_box.shell(control) == "reached\n"


def test_an_ungranted_port_is_refused_at_once_and_raises_no_question(box):
    with echo_server() as server:
        program = f"print(errno.errorcode[socket.socket().connect_ex(('127.0.0.1', {server.port}))])"
        assert python(box, program, "--wait", "600") == ["ECONNREFUSED"]
        assert connections(box) == [("localhost", server.port, "refused")]


def test_the_commands_own_server_comes_before_the_hosts(box):
    with echo_server() as server:
        program = f"""
own = socket.create_server(('127.0.0.1', {server.port}))
socket.create_connection(own.getsockname()).sendall(b'own')
print(own.accept()[0].recv(3).decode())
own.close()
print(echo('127.0.0.1', {server.port}))
"""
        assert python(box, program, "--net", f"localhost:{server.port}") == ["own", "reached"]


@pytest.mark.parametrize("inside, outside", [("0.0.0.0", "::1"), ("::1", "127.0.0.1")])
def test_listen_publishes_on_the_hosts_loopback_only(each_box, inside, outside):
    port = free_port()
    child = serve(each_box, inside, port)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", port))  # which a bind to every address would take
    with socket.create_connection((outside, port), PATIENCE) as peer:
        peer.sendall(b"reached")
        assert peer.recv(7) == b"reached"
    assert each_box.finish(child).returncode == 0
    socket.create_server(("127.0.0.1", port)).close()


def test_a_port_in_use_stops_the_run_before_it_starts(box):
    with echo_server() as server:
        result = box.run("touch started", "--listen", server.port)
    assert result.returncode == 125
    assert f"cannot publish port {server.port} on localhost: Address already in use" in result.stderr
    assert not box.path("started").exists()


def test_a_background_run_offers_a_port_only_while_it_listens(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    program = """
import time
server = socket.create_server(('::1', 0), family=socket.AF_INET6)
server.settimeout(60)
peer = server.accept()[0]
peer.sendall(peer.recv(7))
server.close()
time.sleep(60)
"""
    started = box.run(script(box, PRELUDE + program, "serve"), "--background", "--json")
    id = json.loads(started.stdout)["id"]
    try:
        (port,) = eventually(lambda: box.json("ps", id)[0]["ports"])
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("::1", int(port)))
        assert python(box, f"print(echo('127.0.0.1', {port}))") == ["reached"]
        eventually(lambda: not box.json("ps", id)[0]["ports"])
        assert python(box, f"print(echo('127.0.0.1', {port}))") == ["blocked"]
    finally:
        box.bailiff("stop", id)
