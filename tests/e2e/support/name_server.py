"""Look-ups in a network namespace that has only loopback, and the test's own name server."""

import subprocess

import pytest
from processes import script

# Every answer is a loopback address, which the address rule refuses and the record names.
SERVER = r"""
import fcntl, socket, struct, subprocess, sys, threading
for name in ("hosts", "resolv.conf"):
    subprocess.run(["mount", "--bind", name, f"/etc/{name}"], check=True)
udp = socket.socket(type=socket.SOCK_DGRAM)
fcntl.ioctl(udp, 0x8914, struct.pack("16sH22x", b"lo", 1))  # up
udp.bind(("127.0.0.1", 53))
tcp = socket.create_server(("127.0.0.1", 53))
KNOWN = {b"\5plain\4test": [2], b"\5short\6search\4test": [3], b"\4long\4test": [4],
         b"\6listed\4test": [9], b"\4both\4test": [6, 6]}

def reply(query, by_udp):
    name, _, rest = query[12:].partition(b"\0")
    cut = by_udp and b"long" in name
    found = KNOWN.get(name, []) if rest[:2] == b"\0\1" and not cut else []
    head = struct.pack(">5H", 0x8180 | cut << 9 | 3 * (name not in KNOWN), 1, len(found), 0, 0)
    records = [struct.pack(">3HIH4B", 0xc00c, 1, 1, 60, 4, 127, 0, 0, last) for last in found]
    return query[:2] + head + name + b"\0" + rest[:4] + b"".join(records)

def serve_udp():
    while True:
        query, sender = udp.recvfrom(512)
        udp.sendto(reply(query, True), sender)

def serve_tcp():
    while True:
        with tcp.accept()[0] as client, client.makefile("rb") as stream:
            while size := stream.read(2):
                answer = reply(stream.read(int.from_bytes(size, "big")), False)
                client.sendall(len(answer).to_bytes(2, "big") + answer)

for serve in (serve_udp, serve_tcp):
    threading.Thread(target=serve, daemon=True).start()
sys.exit(subprocess.run(sys.argv[1:]).returncode)
"""
EXPECTED = {
    "plain.test": "127.0.0.2",
    "short": "127.0.0.3",  # by the search list
    "long.test": "127.0.0.4",  # over TCP
    "listed.test": "127.0.0.5",  # the hosts file comes first
    "both.test": "127.0.0.6",  # several addresses, which are sorted
    "missing.test": "cannot look up missing.test: Name or service not known",
}


def assert_names_are_found(box, runner, env=None):
    """`runner` is the words that run a line."""
    if subprocess.run(["unshare", "-rmn", "true"], check=False).returncode != 0:
        pytest.skip("a name server of the test's own takes user namespaces")
    box.configure("backend: landlock\n")
    box.write("hosts", "127.0.0.1 localhost\n127.0.0.5 listed.test\n")
    box.write("resolv.conf", "nameserver 127.0.0.1\nsearch search.test\n")
    line = "curl -s " + " ".join(f"http://{name}/" for name in EXPECTED)
    child = box.spawn(["unshare", "-rmn", script(box, SERVER, "isolated"), *runner, line], env=env)
    box.approve_if_asked(child)
    result = box.finish(child)
    rows = box.json("audit")[-1]["connections"]
    assert {row["host"]: row["detail"] for row in rows} == EXPECTED, result
