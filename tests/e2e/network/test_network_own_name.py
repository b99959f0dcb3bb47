"""A command's processes find each other by the machine's name, as Java's RMI and MPI do."""

import os

import pytest

MEETING = """
import socket
name = socket.gethostname()
for address in ("", name):
    server = socket.create_server((address, 0))
    server.settimeout(10)
    client = socket.create_connection((name, server.getsockname()[1]))
    client.sendall(b"met")
    print(server.accept()[0].recv(3).decode())
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to rename the machine")
@pytest.mark.parametrize("entry", ["", "127.0.1.1 desk", "192.0.2.7 desk"])
@pytest.mark.parametrize("search", ["", "search corp.test"])
def test_the_machines_name_leads_to_the_commands_own_server(box, entry, search):
    box.configure("autonomy: contained\n")
    box.write("meet.py", MEETING)
    box.write("hosts", f"127.0.0.1 localhost\n{entry}\n")
    box.write("resolver", f"nameserver 127.0.0.1\n{search}\n")
    line = (
        "hostname desk && mount --bind hosts /etc/hosts && mount --bind resolver /etc/resolv.conf"
        " && exec bailiff run --backend linux -- python3 meet.py"
    )
    result = box.execute(["unshare", "--uts", "--mount", "--net", "sh", "-c", line])
    assert result.stdout.split() == ["met", "met"], result
