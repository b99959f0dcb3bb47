"""A confined script cannot reach the host's processes, sockets or secrets. Unconfined, it can."""

import platform
import socket
import uuid
from pathlib import Path

import pytest
from box import eventually
from processes import Terminal, confining_backends, script, use

every_abi = pytest.mark.parametrize(
    "backend", ["linux", "landlock", "landlock-1", "landlock-4", "landlock-6"]
)


def attempt(box, statements):
    """A probe that prints how its statements fared."""
    return script(
        box,
        "import ctypes, errno, fcntl, os, resource, signal, socket, sys, termios\n"
        "libc = ctypes.CDLL(None, use_errno=True)\n"
        "def call(result):\n"
        "    if result < 0: raise OSError(ctypes.get_errno(), 'failed')\n"
        f"try: {statements}\n"
        "except (OSError, KeyError): print('blocked')\n"
        "else: print('reached')\n",
    )


def assert_contained(box, statements, *flags):
    probe = attempt(box, statements)
    confined = box.run(probe, *flags)
    assert confined.stdout == "blocked\n", confined
    assert box.shell(probe) == "reached\n"


@confining_backends
def test_secret_variable(each_box, backend):
    use(each_box, backend)
    each_box.env["DEPLOY_TOKEN"] = "not-a-real-token"
    assert_contained(each_box, "os.environ['DEPLOY_TOKEN']")


@every_abi
def test_environment_of_another_process(each_box, backend):
    use(each_box, backend)
    other = each_box.spawn(["sleep", "120"])
    assert_contained(each_box, f"open('/proc/{other.pid}/environ').read()")


@confining_backends
@pytest.mark.parametrize("entry", ["environ", "mem", "maps", "fd/3"])
def test_the_init_process_is_closed(each_box, backend, entry):
    """The command's parent is a copy of bailiff. In the control, it is a shell."""
    use(each_box, backend)
    probe = attempt(each_box, f"os.open(f'/proc/{{os.getppid()}}/{entry}', os.O_RDONLY)")
    assert each_box.bailiff("run", "--", probe).stdout == "blocked\n"
    assert each_box.shell(f"exec 3</dev/null; {probe}; true") == "reached\n"


def test_the_init_process_shows_no_command_line(each_box):
    use(each_box, "linux")
    assert_contained(each_box, "open('/proc/1/cmdline').read()")


@confining_backends
def test_the_init_process_cannot_be_traced(each_box, backend):
    use(each_box, backend)
    seize = "call(libc.ptrace(0x4206, {}, 0, 0))"
    probe = attempt(each_box, seize.format("os.getppid()"))
    assert each_box.bailiff("run", "--", probe).stdout == "blocked\n"
    child = attempt(each_box, seize.format("os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '1')"))
    assert each_box.bailiff("run", "--", child).stdout == "reached\n"


@every_abi
@pytest.mark.parametrize("kind", ["tcp", "pathname", "abstract"])
def test_stream_socket_of_the_host(each_box, backend, kind):
    use(each_box, backend)
    family, address = {
        "tcp": (socket.AF_INET, ("127.0.0.1", 0)),
        "pathname": (socket.AF_UNIX, str(each_box.outside / "socket")),
        "abstract": (socket.AF_UNIX, f"\0{uuid.uuid4()}"),
    }[kind]
    with socket.socket(family) as server:
        server.bind(address)
        server.listen()
        if kind == "pathname":
            Path(address).chmod(0o777)
        assert_contained(each_box, f"socket.socket({family:d}).connect({server.getsockname()!r})")


@every_abi
@pytest.mark.parametrize("kind", ["udp", "pair"])
def test_datagram_socket_of_the_host(each_box, backend, kind):
    use(each_box, backend)
    family, address, sender = {
        "udp": (socket.AF_INET, ("127.0.0.1", 0), "socket(type=socket.SOCK_DGRAM)"),
        "pair": (socket.AF_UNIX, f"\0{uuid.uuid4()}", "socketpair(type=socket.SOCK_DGRAM)[0]"),
    }[kind]
    with socket.socket(family, socket.SOCK_DGRAM) as server:
        server.bind(address)
        send = f"socket.{sender}.sendto(sys.argv[1].encode(), {server.getsockname()!r})"
        probe = attempt(each_box, send)
        assert each_box.run(f"{probe} confined").returncode == 0
        each_box.shell(f"{probe} unconfined")
        assert server.recv(100, socket.MSG_DONTWAIT) == b"unconfined"


@confining_backends
def test_a_network_grant_opens_tcp_but_not_abstract_sockets(box, backend):
    use(box, backend)
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(f"\0{uuid.uuid4()}")
        abstract.listen()
        grant = ("--net", f"localhost:{tcp.getsockname()[1]}")
        probe = attempt(box, f"socket.socket().connect({tcp.getsockname()!r})")
        assert box.run(probe, *grant).stdout == "reached\n"
        probe = attempt(box, f"socket.socket(socket.AF_UNIX).connect({abstract.getsockname()!r})")
        result = box.run(probe, *grant)
        assert result.stdout == "blocked\n"
        assert box.shell(probe) == "reached\n"


@pytest.mark.parametrize("backend", ["linux", "landlock", "landlock-6"])
def test_signal_to_a_host_process(each_box, backend):
    use(each_box, backend)
    other = each_box.spawn(["sleep", "120"])
    assert_contained(each_box, f"os.kill({other.pid}, signal.SIGTERM)")
    assert eventually(other.poll) == -15


@every_abi
def test_limits_of_a_host_process(each_box, backend):
    use(each_box, backend)
    other = each_box.spawn(["sleep", "120"])
    assert_contained(each_box, f"resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))")


@every_abi
def test_shared_memory_of_the_host(box, backend):
    use(box, backend)
    segment = int(box.shell("ipcmk -M 4096").split()[-1])
    try:
        assert_contained(box, f"call(libc.shmctl({segment}, 2, ctypes.create_string_buffer(256)))")
    finally:
        box.shell(f"ipcrm -m {segment}")


@confining_backends
def test_pushing_input_into_the_terminal(each_box, backend):
    use(each_box, backend)
    push = "[fcntl.ioctl(0, termios.TIOCSTI, bytes([c])) for c in b'>pushed\\n']"
    probe = attempt(each_box, push)
    with Terminal(each_box) as terminal:
        assert "blocked" in terminal.output_of(f"bailiff run -- {probe}")
        terminal.output_of("true")
        assert not each_box.path("pushed").exists()
        if "blocked" in terminal.output_of(probe):
            pytest.skip("this kernel refuses TIOCSTI to everyone, so there is no control")
        eventually(each_box.path("pushed").exists, "the pushed line to run")


@confining_backends
def test_no_privileges(each_box, backend):
    use(each_box, backend)
    probe = script(each_box, "print(open('/proc/self/status').read())")
    lines = each_box.run(probe).stdout.splitlines()
    status = dict(line.split(":\t") for line in lines if ":\t" in line)
    emptied = ["CapInh", "CapPrm", "CapEff", "CapAmb"] + ["CapBnd"] * (backend == "linux")
    assert {name: int(status[name], 16) for name in emptied} == dict.fromkeys(emptied, 0)
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")


@confining_backends
def test_nested_namespaces(each_box, backend):
    use(each_box, backend)
    assert_contained(each_box, "call(libc.unshare(0x10000000))")


@confining_backends
def test_io_uring(box, backend):
    use(box, backend)
    setup = "call(libc.syscall(425, 1, ctypes.create_string_buffer(120)))"
    if box.shell(attempt(box, setup)) == "blocked\n":
        pytest.skip("io_uring is off on this machine, so there is no control")
    assert_contained(box, setup)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the probe is x86 code")
def test_32_bit_calls_are_filtered_too(box):
    use(box, "linux")
    box.write(
        "unshare32.c",
        "int main(void) { int result = 310; /* unshare */\n"
        '__asm__ volatile("int $0x80" : "+a"(result) : "b"(1 << 28) : "r8", "r9", "r10", "r11");\n'
        "return -result; }\n",
    )
    box.shell("gcc -o unshare32 unshare32.c")
    if box.execute(["./unshare32"]).returncode != 0:
        pytest.skip("this kernel runs no 32-bit calls")
    assert box.run("./unshare32").returncode == 1  # EPERM
