"""On `linux`, any program reaches the hosts that it was granted, and no others."""

import json
import platform
import shutil
import zipfile

import pytest
from network_probes import PRELUDE, connections, python
from processes import script
from servers import echo_server, http_server, pins

# A supervisor around Bailiff that holds the one seccomp listener, and asks for no call.
UNDER_A_LISTENER = """
import ctypes, os, platform, struct, sys
libc = ctypes.CDLL(None)
allow = ctypes.create_string_buffer(struct.pack('HBBI', 6, 0, 0, 0x7fff0000))
assert libc.prctl(38, 1, 0, 0, 0) == 0
number = {'x86_64': 317, 'aarch64': 277}[platform.machine()]
listener = libc.syscall(number, 1, 8, struct.pack('HP', 1, ctypes.addressof(allow)))
assert listener >= 0
os.set_inheritable(listener, True)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def web():
    with http_server() as server:
        yield server


@pytest.fixture
def echo():
    with echo_server() as server:
        yield server


def need(program):
    if not shutil.which(program, path="/usr/local/bin:/usr/bin:/bin"):
        pytest.skip(f"{program} is not installed")


def test_curl(each_box, web):
    each_box.configure(pins("web.test"))
    result = each_box.run(f"curl -sS http://web.test:{web.port}/")
    assert result.stdout == "hello web.test\n", result


def test_nodes_fetch(box, web):
    need("node")
    box.configure(pins("web.test"))
    box.write("get.mjs", f"console.log(await (await fetch('http://web.test:{web.port}')).text())")
    result = box.run("node get.mjs", "--net", "web.test")
    assert result.stdout.strip() == "hello web.test", result


def test_git_over_http(box):
    box.configure(pins("git.test"))
    box.shell(
        "git init -q origin && cd origin && echo content > file && git add . && git commit -qm one"
        " && git update-server-info",
        cwd=box.outside,
    )
    with http_server(box.outside) as server:
        result = box.run(f"git clone -q http://git.test:{server.port}/origin/.git copy")
    assert result.returncode == 0, result
    assert box.path("copy/file").read_text() == "content\n"


def test_urllib_and_a_hundred_asyncio_connections(each_box, web, echo):
    each_box.configure(pins("web.test"))
    program = f"""
import asyncio, urllib.request
print(urllib.request.urlopen('http://web.test:{web.port}/').read().decode())
async def one(number):
    reader, writer = await asyncio.open_connection('web.test', {echo.port})
    writer.write(b'%d' % number)
    writer.write_eof()
    return int(await reader.read())
async def main():
    print(await asyncio.gather(*map(one, range(100))) == list(range(100)))
asyncio.run(main())
"""
    assert python(each_box, program, "--net", "web.test") == ["hello", "web.test", "True"]


def test_wildcards_and_ports(each_box, echo):
    hosts = ["a.wild.test", "b.c.wild.test", "wild.test", "notwild.test", "one.test", "ONE.test."]
    each_box.configure(pins(*hosts[:5]))
    with echo_server() as other:
        program = f"for host in {hosts}: print(echo(host, {echo.port}))\n"
        program += f"print(echo('one.test', {other.port}))"
        said = python(each_box, program, "--net", "*.wild.test", "--net", f"one.test:{echo.port}")
        assert said == "reached reached blocked blocked reached reached blocked".split()
        assert (echo.connections, other.connections) == (4, 0)
        control = script(each_box, PRELUDE + f"print(echo('127.0.0.1', {other.port}))")
        assert each_box.shell(control) == "reached\n"


def test_a_run_that_was_granted_nothing_is_refused_and_recorded(each_box, echo):
    """The literal addresses are from the ranges for documentation, and never leave the sandbox."""
    each_box.configure(pins("web.test"))
    hosts = ["web.test", "192.0.2.1", "2001:db8::1", "localhost"]
    said = python(each_box, f"for host in {hosts}: print(echo(host, {echo.port}))")
    assert (said, echo.connections) == (["blocked"] * 4, 0)
    assert sorted(connections(each_box)) == [(host, echo.port, "refused") for host in sorted(hosts)]


def test_all_keeps_the_namespace_and_the_hosts_loopback_closed(box, echo):
    program = f"print(echo('127.0.0.1', {echo.port}), *dict(socket.if_nameindex()).values())"
    said = python(box, program, "--net", "all")
    assert (said[0], "lo" in said, "eth0" in said) == ("blocked", True, False)
    assert box.shell(script(box, PRELUDE + program)).startswith("reached")


def test_names_resolve_for_every_kind_of_look_up(box):
    program = """
def addresses(name, family=0, flags=0):
    try:
        found = socket.getaddrinfo(name, 1, family, socket.SOCK_STREAM, 0, flags)
    except socket.gaierror:
        return 'none'
    return ','.join(entry[4][0] for entry in found)
print(addresses('a.test', socket.AF_INET, socket.AI_ADDRCONFIG), addresses('b.test'))
print(addresses('A.test'), addresses('a.test', socket.AF_INET6), addresses('app.localhost'))
print(addresses('::1', 0, socket.AI_ADDRCONFIG))
"""
    assert python(box, program) == "198.18.0.2 198.18.0.3 198.18.0.2 none 127.0.0.1 ::1".split()
    assert connections(box) == []


@pytest.mark.parametrize("server", ["192.0.2.53", "127.0.0.53", "2001:db8::53"])
def test_a_resolver_that_never_connects_is_answered_from_the_address_that_it_asked(box, server):
    """As musl's does. Rubbish sent first does no harm."""
    program = f"""
client = socket.socket(socket.AF_INET6 if ':' in '{server}' else socket.AF_INET, socket.SOCK_DGRAM)
client.bind(('', 0))
client.settimeout(30)
client.sendto(b'rubbish', ('{server}', 53))
client.sendto(struct.pack('>6H', 7, 256, 1, 0, 0, 0) + b'\\1a\\4test\\0\\0\\1\\0\\1', ('{server}', 53))
reply, sender = client.recvfrom(512)
print(sender[0], socket.inet_ntoa(reply[-4:]))
"""
    assert python(box, program) == [server, "198.18.0.2"]


def test_udp_is_refused_at_once(box):
    box.configure(pins("web.test"))
    program = """
client = socket.socket(type=socket.SOCK_DGRAM)
client.settimeout(30)
client.connect(('web.test', 443))
client.send(b'x')
try: client.recv(1)
except ConnectionRefusedError: print('refused')
"""
    assert python(box, program, "--net", "web.test") == ["refused"]


def test_proxy_variables_stay_outside(box):
    proxies = {"HTTPS_PROXY": "http://127.0.0.1:1", "http_proxy": "http://127.0.0.1:1"}
    program = "print(sum('proxy' in name.lower() for name in os.environ))"
    assert python(box, program, "--env", "HTTPS_PROXY", "--env", "http_proxy", env=proxies) == ["0"]
    assert box.shell(script(box, PRELUDE + program), env=proxies) == "2\n"


@pytest.mark.parametrize("family", ["AF_INET", "AF_INET6"])
def test_a_server_on_every_address_does_not_take_the_connections_going_out(each_box, echo, family):
    each_box.configure(pins("web.test"))
    program = f"""
early = socket.create_connection(('web.test', {echo.port}))
early.sendall(b'reached')
print(early.recv(7).decode())
own = socket.create_server(('', {echo.port}), family=socket.{family},
                           dualstack_ipv6=socket.{family} == socket.AF_INET6)
print(echo('web.test', {echo.port}))
socket.create_connection(('127.0.0.1', {echo.port})).sendall(b'own')
print(own.accept()[0].recv(7).decode())
"""
    assert python(each_box, program, "--net", "web.test") == ["reached", "reached", "own"]


def test_a_process_that_is_not_dumpable(each_box, echo):
    each_box.configure(pins("web.test"))
    program = f"assert ctypes.CDLL(None).prctl(4, 0) == 0; print(echo('web.test', {echo.port}))"
    assert python(each_box, program, "--net", "web.test") == ["reached"]


def test_connections_under_a_hail_of_signals(box, echo):
    box.configure(pins("web.test"))
    program = f"""
import signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.siginterrupt(signal.SIGALRM, False)
address = socket.gethostbyname('web.test')
signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
print(*{{echo(address, {echo.port}) for _ in range(100)}})
signal.setitimer(signal.ITIMER_REAL, 0)
"""
    assert python(box, program, "--net", "web.test") == ["reached"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program is for x86")
def test_a_32_bit_program(box, echo):
    source = f"""
static int call(int number, int a, const void *b, int c) {{
    __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
    return number;
}}
void _start(void) {{
    static const unsigned char to[16] = {{2, 0, {echo.port >> 8}, {echo.port & 255}, 127, 0, 0, 1}};
    char reply[7];
    int fd = call(359, 2, (void *)1, 0);
    call(362, fd, to, 16);
    call(4, fd, "reached", 7);
    call(4, 1, reply, call(3, fd, reply, 7));
    call(1, 0, 0, 0);
}}
"""
    box.write("narrow.c", source)
    box.shell("cc -m32 -nostdlib -static -fno-pie -fno-stack-protector -o narrow narrow.c")
    if box.execute(["bash", "-c", "./narrow"]).stdout != "reached":
        pytest.skip("this kernel runs no 32-bit programs")
    assert box.run("./narrow", "--net", f"localhost:{echo.port}").stdout == "reached"


def test_granted_ports_work_where_calls_cannot_be_intercepted(each_box, echo):
    box = each_box
    box.configure(pins("web.test", "other.test"))
    box.write("outer.py", UNDER_A_LISTENER)
    hosts = ["web.test", "localhost", "other.test"]
    probe = script(box, PRELUDE + f"for host in {hosts}: print(echo(host, {echo.port}))")
    grants = ["--net", f"web.test:{echo.port}", "--net", f"localhost:{echo.port}"]
    child = box.spawn(["python3", "outer.py", box.binary, "run", *grants, "-c", probe])
    box.approve_if_asked(child)
    result = box.finish(child)
    assert result.stdout.split() == ["reached", "reached", "blocked"], result
    assert "cannot be intercepted" in result.stderr


def test_pip_against_a_local_index(box):
    if box.execute(["python3", "-m", "pip", "--version"]).returncode != 0:
        pytest.skip("pip is not installed")
    box.configure(pins("index.test"))
    wheel = box.mkdir(box.outside / "tiny") / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    with http_server(box.outside) as index:
        line = "python3 -m pip --isolated --disable-pip-version-check install --target site tiny"
        line += f" --index-url http://index.test:{index.port}/ --trusted-host index.test"
        result = box.run(line, "--net", f"index.test:{index.port}")
    assert box.path("site/tiny.py").exists(), result


def test_npm_against_a_local_registry(box):
    need("npm")
    box.configure(pins("registry.test"))
    box.write("package.json", "{}")
    box.write(box.outside / "package/package.json", '{"name": "tiny", "version": "1.0.0"}')
    box.shell("tar czf tiny.tgz package", cwd=box.outside)
    with http_server(box.outside) as registry:
        url = f"http://registry.test:{registry.port}"
        release = {"name": "tiny", "version": "1.0.0", "dist": {"tarball": f"{url}/tiny.tgz"}}
        box.write(box.outside / "tiny", json.dumps({"versions": {"1.0.0": release}}))
        line = f"npm install --no-audit --no-update-notifier --registry {url} tiny@1.0.0"
        result = box.run(line, "--net", f"registry.test:{registry.port}")
    assert box.path("node_modules/tiny/package.json").exists(), result
