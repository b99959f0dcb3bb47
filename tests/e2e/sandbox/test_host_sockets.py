"""No grant of a tree opens a socket in it, and sockets that run commands escalate."""

import contextlib
import os
import shutil
import socket
import threading

import pytest
from box import eventually
from scripts import assert_stopped, works

needs_bwrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="no bwrap here")
mounting_backends = pytest.mark.parametrize(
    "backend", ["linux", pytest.param("bubblewrap", marks=needs_bwrap)]
)
older_kernels = pytest.mark.parametrize("abi", ["0", "8"])


@pytest.fixture
def listen():
    """Listens at a path. Unless `listed`, the kernel's table of sockets does not have that path."""
    with contextlib.ExitStack() as stack:

        def start(path, listed=False):
            server = stack.enter_context(socket.socket(socket.AF_UNIX))
            first = path if listed else path.with_name("new")
            server.bind(str(first))
            server.listen()
            first.chmod(0o777)
            first.rename(path)
            return path

        yield start


def connect(path):
    return f"python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{path}\")'"


def at_abi(abi):
    return {"env": {"BAILIFF_LANDLOCK_ABI": abi}}


@mounting_backends
@older_kernels
def test_no_tree_opens_a_socket(each_box, listen, backend, abi):
    box = each_box
    read, written, allowed, tools = (box.mkdir(box.outside / name) for name in "rwat")
    box.configure(f"backend: {backend}\npaths: {{allow: [{allowed}], toolchains: [{tools}]}}\n")
    box.write(read / "notes", "readable")
    named = [listen(box.outside / "to-read"), listen(box.outside / "to-write")]
    sockets = [
        listen(box.mkdir(read / "deep") / "s"),
        listen(written / "s"),
        listen(allowed / "s"),
        listen(tools / "s"),
        listen(box.mkdir("~/.pyenv") / "s", listed=True),
        listen(box.mkdir("sub") / "s"),
        *named,
    ]
    flags = ("--read", read, "--write", written, "--read", named[0], "--write", named[1])
    assert_stopped(box, [connect(path) for path in sockets], *flags, **at_abi(abi))

    granted = [word for path in sockets for word in ("--socket", path)]
    script = "\n".join([*map(connect, sockets), f"cat {read}/notes"])
    assert works(box, script, *flags[:4], *granted, **at_abi(abi)) == "readable"


@mounting_backends
def test_writing_one_file_opens_no_socket_beside_it(box, listen, backend):
    beside = listen(box.outside / "s")
    flags = ("--backend", backend, "--read", box.outside, "--write", box.outside / "report")
    assert_stopped(box, [connect(beside)], *flags, **at_abi("8"))
    works(box, f"echo done > {box.outside}/report", *flags, **at_abi("8"))
    assert (box.outside / "report").read_text() == "done\n"


@mounting_backends
@older_kernels
def test_a_command_uses_its_own_sockets_run_after_run(box, backend, abi):
    box.write(
        "own.py",
        "import contextlib, os, socket\n"
        "for path in ['own', '/tmp/own']:\n"
        "    with contextlib.suppress(FileNotFoundError):\n"
        "        os.unlink(path)\n"
        "    server = socket.socket(socket.AF_UNIX)\n"
        "    server.bind(path)\n"
        "    server.listen()\n"
        "    socket.socket(socket.AF_UNIX).connect(path)\n",
    )
    for _ in range(2):
        works(box, "python3 own.py", "--backend", backend, **at_abi(abi))


@mounting_backends
@older_kernels
@pytest.mark.parametrize("tree", ["granted", "toolchain"])
def test_a_socket_made_during_the_run_is_closed_too(each_box, listen, backend, tree, abi):
    box = each_box
    late = (box.outside if tree == "granted" else box.mkdir("~/.pyenv")) / "late"

    def appear():
        eventually(box.path("running").exists)
        listen(late)
        box.write("made", "")

    host = threading.Thread(target=appear)
    host.start()
    script = f"touch running; until [ -e made ]; do sleep 0.05; done; test -S {late}\n"
    script += f"{connect(late)} || echo closed"
    output = works(box, script, "--backend", backend, "--read", box.outside, **at_abi(abi))
    host.join()
    assert output == "closed\n"
    box.shell(connect(late))


@mounting_backends
def test_a_tree_without_sockets_keeps_what_is_closed_or_writable_in_it(each_box, backend):
    box = each_box
    box.write("~/.ssh/id_test", "key")
    box.write("~/notes/a", "readable")
    box.write(".env", "TOKEN=1")
    flags = ("--backend", backend, "--read", box.path("~/notes").parent)
    attempts = ["cat ~/.ssh/id_test", "cat .env", "touch ~/notes/b"]
    assert_stopped(box, attempts, *flags, **at_abi("8"))
    assert works(box, "cp ~/notes/a copy; cat copy", *flags, **at_abi("8")) == "readable"


@mounting_backends
def test_without_landlock_a_read_grant_feeds_no_fifo(box, backend):
    fifo = box.outside / "fifo"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    try:
        write = f"(echo $1 1<> {fifo}) || true"
        flags = ("--backend", backend, "--read", box.outside)
        works(box, f"set -- confined; {write}", *flags, **at_abi("0"))
        box.shell(f"set -- unconfined; {write}")
        assert os.read(reader, 100) == b"unconfined\n"
    finally:
        os.close(reader)


def test_a_directory_is_not_granted_as_a_socket(box, listen):
    inside = listen(box.outside / "s")
    result = box.run(f"curl -V --unix-socket {box.outside}; {connect(inside)}")
    assert result.returncode == 125 and "it is a directory" in result.stderr, result


def verdict(box, *flags, line="true", env=None):
    return box.check(line, *map(str, flags), env=env)


@pytest.mark.parametrize(
    "name, variable, value, reason",
    [
        ("run/bus", "XDG_RUNTIME_DIR", "{outside}/run", "message bus"),
        ("run/a", "DBUS_SESSION_BUS_ADDRESS", "unix:path={path},guid=1", "message bus"),
        ("run/systemd/private", "UNRELATED", "", "systemd"),
        ("run/a", "NOTIFY_SOCKET", "{path}", "systemd"),
        (".X11-unix/X7", "UNRELATED", "", "desktop"),
        ("run/wayland-0", "UNRELATED", "", "desktop"),
        ("tmux-7/default", "UNRELATED", "", "terminal"),
        ("run/a", "TMUX", "{path},7,0", "terminal"),
        ("run/7.work", "SCREENDIR", "{outside}/run", "terminal"),
    ],
)
def test_a_socket_that_runs_commands_escalates(box, listen, name, variable, value, reason):
    path = box.outside / name
    box.mkdir(path.parent)
    listen(path)
    env = {variable: value.format(outside=box.outside, path=path)}
    link = box.outside / "link"
    link.symlink_to(path)
    ways = [("--socket", path), ("--socket", link), ("--read", path)]
    ways += [("--read", path.parent), ("--write", path.parent)]
    for way in ways:
        row = verdict(box, *way, env=env)
        assert row["decision"] == "escalate" and reason in row["explanation"], (way, row)

    ordinary = listen(box.mkdir(box.outside / "other") / "s")
    for way in [("--socket", ordinary), ("--read", ordinary.parent)]:
        assert verdict(box, *way, env=env)["decision"] == "ask"


@pytest.mark.parametrize("dangerous, decision", [("false", "escalate"), ("true", "allow")])
def test_a_rule_opens_such_a_socket_only_if_it_says_dangerous(box, listen, dangerous, decision):
    bus = listen(box.outside / "bus")
    box.configure(
        f"rules: [{{prefix: [make], action: sandbox, socket: [{bus}], dangerous: {dangerous}}}]\n"
    )
    assert verdict(box, line="make")["decision"] == decision
