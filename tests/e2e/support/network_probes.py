"""Python statements that try the network from inside a sandbox, and what was recorded of them."""

from processes import script

PRELUDE = """
import ctypes, errno, os, socket, struct, sys
def echo(host, port):
    try:
        with socket.create_connection((host, port), 30) as peer:
            peer.sendall(b'reached')
            return peer.recv(7).decode() or 'blocked'
    except (ConnectionError, socket.gaierror):
        return 'blocked'
"""


def python(box, statements, *flags, **options):
    """What the statements print in the sandbox, as words."""
    result = box.run(script(box, PRELUDE + statements), *flags, **options)
    assert result.returncode == 0, result
    return result.stdout.split()


def connections(box):
    return [(c["host"], c["port"], c["verdict"]) for c in box.json("audit")[-1]["connections"]]
