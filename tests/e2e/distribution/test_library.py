"""libbailiff, installed and then moved: building against it, its API, and living in a host."""

import ctypes
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import pytest
from box import PATIENCE, remove_tree
from installed import BUILD, SOURCES, SUPPORT
from name_server import assert_names_are_found
from servers import http_server, pins

EXAMPLE = SOURCES / "examples/run.c"
CONDITIONS = """rules:
  - {prefix: [pwd], action: deny, when: "argv.indexOf('-P') >= 0"}
  - prefix: [pwd, --greedy]
    action: deny
    when: "(function () { for (var a = []; a.length < 20000;) a.push({}); return false; })()"
"""
LINKS = {
    "shared": "$(pkg-config --cflags --libs bailiff)",
    "static": "-static $(pkg-config --static --cflags --libs bailiff)",
}


def build(prefix, line):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(libraries(prefix) / "pkgconfig")}
    done = subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done
    return done.stdout


def libraries(prefix):
    return next(prefix.rglob("libbailiff.a")).parent


@pytest.fixture(scope="session")
def prefix():
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("BAILIFF_BINARY is not in a build tree, so there is no library to install")
    if "BAILIFF_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("a sanitized library needs sanitized hosts")
    root = Path(tempfile.mkdtemp(prefix="bailiff-lib-", dir="/var/tmp"))
    root.chmod(0o755)
    install = ["cmake", "--install", BUILD, "--component", "library", "--prefix", root / "first"]
    subprocess.run(install, check=True, capture_output=True)
    yield (root / "first").rename(root / "moved")
    remove_tree(root)


@pytest.fixture(scope="session")
def host(prefix):
    """Dynamically linked, with the shared library. The one beside it has the static library."""
    compile = f"cc -D_GNU_SOURCE -pthread {SUPPORT}/library_host.c -o {prefix}/host"
    build(prefix, f"{compile} {LINKS['shared']} -Wl,-rpath,{libraries(prefix)}")
    flags = "$(pkg-config --static --cflags --libs bailiff | sed s/-lbailiff/-l:libbailiff.a/)"
    build(prefix, f"{compile}-static {flags}")
    return prefix / "host"


def assert_example_works(box, prefix, program, shared):
    needed = build(prefix, f"readelf -d {program}")
    assert ("[libbailiff.so.0]" in needed) == shared and "curses" not in needed
    env = {"LD_LIBRARY_PATH": str(libraries(prefix))}
    done = box.execute([program, "echo out; echo err >&2; exit 3"], env=env)
    assert (done.returncode, done.stdout, done.stderr) == (3, "out\n", "err\nsafe, allow: success\n")


@pytest.mark.parametrize(
    "compiler, link",
    [("cc -std=c99", "shared"), ("cc -std=c99", "static"), ("c++ -x c++ -std=c++11", "shared")],
)
def test_the_example_builds_with_pkg_config(box, prefix, compiler, link):
    program = box.root / "run"
    warnings = "-Wall -Wextra -pedantic -Werror"
    build(prefix, f"{compiler} {warnings} {EXAMPLE} -o {program} {LINKS[link]}")
    assert_example_works(box, prefix, program, link == "shared")


def test_an_applied_preview_stands_in_for_the_run(box, prefix):
    program = box.root / "run"
    build(prefix, f"cc {EXAMPLE} -o {program} {LINKS['shared']} -Wl,-rpath,{libraries(prefix)}")
    child = box.spawn([program, "echo ran >> log; echo out; exit 3"])
    id = box.pending()[0]["id"]
    box.bailiff("preview", "--request", id).check_returncode()
    box.bailiff("apply", id).check_returncode()
    result = box.finish(child)
    assert (result.returncode, result.stdout) == (3, "out\n")
    assert box.path("log").read_text() == "ran\n"


@pytest.mark.parametrize("backend", ["linux", "landlock"])
@pytest.mark.parametrize("link", LINKS)
def test_the_network_needs_no_installed_program(each_box, prefix, link, backend):
    box = each_box
    program = box.root / "run"
    build(prefix, f"cc {EXAMPLE} -o {program} {LINKS[link]}")
    box.configure(f"backend: {backend}\n" + pins("web.test"))
    with http_server() as server:
        line = f"curl -sS http://web.test:{server.port}/"
        child = box.spawn([program, line], env={"LD_LIBRARY_PATH": str(libraries(prefix))})
        box.approve_if_asked(child)
        assert box.finish(child).stdout == "hello web.test\n"


@pytest.mark.parametrize("link", LINKS)
def test_the_library_looks_names_up(box, prefix, link):
    program = box.root / "run"
    build(prefix, f"cc {EXAMPLE} -o {program} {LINKS[link]}")
    assert_names_are_found(box, [program], {"LD_LIBRARY_PATH": str(libraries(prefix))})


def test_the_example_builds_with_cmake(box, prefix):
    tree = box.root / "tree"
    build(prefix, f"cmake -S {EXAMPLE.parent} -B {tree} -DCMAKE_PREFIX_PATH={prefix}")
    build(prefix, f"cmake --build {tree}")
    assert_example_works(box, prefix, tree / "run", shared=True)
    assert_example_works(box, prefix, tree / "run_static", shared=False)


@pytest.mark.parametrize("listing", ["-D {}/libbailiff.so", "-g {}/libbailiff.a"])
def test_only_the_headers_functions_are_exported(prefix, listing):
    declared = set(re.findall(r"(bailiff_\w+)\(", (prefix / "include/bailiff.h").read_text()))
    symbols = build(prefix, "nm --defined-only " + listing.format(libraries(prefix)))
    assert set(re.findall(r" \w (\w+)", symbols)) - {"BAILIFF_0"} == declared


@pytest.mark.parametrize(
    "scene",
    "ignores_sigchld children signals threads large file_limit long_life no_memory".split(),
)
def test_it_leaves_no_trace_in_an_awkward_host(box, host, scene):
    box.configure(CONDITIONS)
    # The allocator's cache would count as memory in use.
    done = box.execute([host, scene], env={"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not {row["outcome"] for row in box.json("audit")} & {"pending", "running"}
    assert box.bailiff("audit", "verify").returncode == 0


@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_a_dynamic_host_with_clashing_names_runs_the_sandbox(each_box, host, backend):
    each_box.configure(f"backend: {backend}\n{CONDITIONS}")
    for program in (host, f"{host}-static"):
        done = each_box.execute([program, "plain"])
        assert (done.returncode, done.stderr) == (0, "")
    rows = each_box.json("audit")
    assert [(row["backend"], row["requester"]) for row in rows] == [
        (backend, "host"),
        (backend, "host-static"),
    ]


# The first release's layout, written out again, so that a change to it fails here.
def fields(kind, names):
    return [(name, kind) for name in names.split()]


LIST = POINTER(c_char_p)


class Report(ctypes.Structure):
    pass


Report._fields_ = (
    [("next", POINTER(Report)), ("id", c_int64)]
    + fields(c_char_p, "command cwd session purpose risk decision")
    + [("reasons", LIST), ("explanation", c_char_p), ("diff", LIST), ("backend", c_char_p)]
    + [("gaps", LIST), ("outcome", c_char_p), ("message", c_char_p), ("notes", LIST)]
    + fields(c_int64, "exit_code duration_ms")
)
ON_OUTPUT = CFUNCTYPE(c_bool, c_void_p, c_int, c_void_p, c_size_t)
ON_WAITING = CFUNCTYPE(None, c_void_p, POINTER(Report))


class Request(ctypes.Structure):
    _fields_ = (
        [("size", c_size_t), ("line", c_char_p), ("argv", LIST)]
        + fields(c_char_p, "cwd workspace session purpose mode backend")
        + [("access", LIST), *fields(c_int64, "timeout_ms memory_mb wait_ms")]
        + [("context", c_void_p), ("on_output", ON_OUTPUT), ("on_waiting", ON_WAITING)]
        + [("from_the_future", c_int64)]
    )


def to_c(value):
    if isinstance(value, list):
        return (c_char_p * (len(value) + 1))(*map(to_c, value))
    return os.fsencode(value) if isinstance(value, (str, Path)) else value


def from_c(value):
    if isinstance(value, LIST):
        return [os.fsdecode(item) for item in iter(iter(value).__next__, None)]
    return os.fsdecode(value) if isinstance(value, bytes) else value


def read_report(report):
    return {name: from_c(getattr(report[0], name)) for name, _ in Report._fields_[1:]}


class Failure(Exception):
    pass


class Handle:
    def __init__(self, prefix, box):
        self.box = box
        self.c = ctypes.CDLL(libraries(prefix) / "libbailiff.so.0")
        self.c.bailiff_open.restype = c_void_p
        self.c.bailiff_error.restype = self.c.bailiff_version.restype = c_char_p
        self.c.bailiff_check.restype = self.c.bailiff_run.restype = POINTER(Report)
        for answering in (self.c.bailiff_pending, self.c.bailiff_approve, self.c.bailiff_deny):
            answering.restype = c_bool
        self.handle = c_void_p(self.c.bailiff_open(to_c([f"{k}={v}" for k, v in box.env.items()])))

    def call(self, name, *arguments):
        result = getattr(self.c, f"bailiff_{name}")(self.handle, *map(to_c, arguments))
        error = self.c.bailiff_error(self.handle).decode()
        assert bool(error) != bool(result)
        if error:
            raise Failure(error)
        return result

    def request(self, name, line=None, **given):
        size = Request.from_the_future.offset
        given = {"size": size, "line": line, "cwd": self.box.workspace, **given}
        request = Request(**{key: to_c(value) for key, value in given.items()})
        return self.take(self.call(name, ctypes.byref(request)))[0]

    def pending(self):
        first = POINTER(Report)()
        self.call("pending", ctypes.byref(first))
        return self.take(first)

    def take(self, first):
        reports, report = [], first
        while report:
            reports.append(read_report(report))
            report = report[0].next
        self.c.bailiff_report_free(first)
        return reports


@pytest.fixture
def library(prefix, box):
    made = Handle(prefix, box)
    yield made
    made.c.bailiff_close(made.handle)


def test_check_agrees_with_the_program_and_records_nothing(box, library):
    assert box.bailiff("--version").stdout == f"bailiff {library.c.bailiff_version().decode()}\n"
    for line in ("ls", "rm x", "git push --force", "sudo ls"):
        ours, theirs = library.request("check", line), box.check(line)
        for key in ("command", "risk", "decision", "reasons", "explanation"):
            assert ours[key] == theirs[key]
    asked = library.request("check", argv=["ls", "a b"], access=[f"write {box.outside}"])
    assert (asked["command"], asked["diff"]) == ("ls 'a b'", [f"write {box.outside}"])
    assert library.pending() == [] and not box.state.exists()


def test_each_call_sees_the_config_as_it_is_now(box, library):
    assert library.request("check", "ls")["decision"] == "allow"
    box.configure("autonomy: nonsense\n")
    with pytest.raises(Failure, match="config.yaml.*nonsense"):
        library.request("run", "ls")
    box.configure("autonomy: strict\n")
    assert library.request("run", "ls")["outcome"] == "expired"


@pytest.mark.parametrize(
    "given, complaint",
    [
        ({"size": 0}, "sizeof"),
        ({"size": ctypes.sizeof(Request), "from_the_future": 1}, "newer libbailiff"),
        ({"argv": ["ls"]}, "either a line or an argv"),
        ({"mode": "wide"}, "mode: .*'wide'"),
        ({"access": ["unconfined yes"]}, "access: .*'unconfined yes'"),
        ({"access": ["read"]}, "access: .*'read'"),
        ({"cwd": "/dev/null"}, "not a directory"),
        ({"session": ""}, "session is empty"),
        ({"wait_ms": -1}, "wait_ms"),
    ],
)
def test_a_bad_request_is_explained(library, given, complaint):
    with pytest.raises(Failure, match=complaint):
        library.request("run", "ls", **given)
    assert library.request("check", "ls", size=ctypes.sizeof(Request))["decision"] == "allow"


def test_a_run_is_confined(box, library):
    box.configure("autonomy: contained\n")
    box.write("probe", f"#!/bin/sh\ntouch inside {box.outside}/escaped\n", mode=0o755)
    assert library.request("run", "./probe")["exit_code"] == 1
    assert box.path("inside").exists() and not (box.outside / "escaped").exists()
    box.shell("./probe")
    assert (box.outside / "escaped").exists()


def test_the_output_callback_gets_bytes_and_can_stop_the_command(library):
    seen = []

    @ON_OUTPUT
    def refuse(_, stream, address, length):
        seen.append((stream, ctypes.string_at(address, length)))
        return False

    report = library.request("run", r"printf 'a\0\377' >&2; sleep 30", on_output=refuse)
    assert (seen, report["outcome"]) == ([(2, b"a\0\xff")], "interrupted")
    assert library.request("run", "sleep 30", timeout_ms=50)["outcome"] == "timeout"


def test_it_lists_and_answers_the_programs_requests(box, library):
    first = box.start("run", "--reason", "why", "-c", "touch a")
    box.pending(1)
    second = box.start("run", "-c", "git reset --hard")
    box.pending(2)
    plain, risky = library.pending()
    assert (plain["command"], plain["purpose"], risky["decision"]) == ("touch a", "why", "escalate")
    with pytest.raises(Failure, match="confirm"):
        library.call("approve", c_int64(risky["id"]), "once", False)
    with pytest.raises(Failure, match="scope: .*'ever'"):
        library.call("approve", c_int64(plain["id"]), "ever", False)
    library.call("approve", c_int64(plain["id"]), "permanent", False)
    library.call("deny", c_int64(risky["id"]), "not that")
    assert box.finish(first).returncode == 0 and "not that" in box.finish(second).stderr
    assert library.request("check", "touch b")["decision"] == "allow"


def test_its_requests_are_answered_from_outside_or_from_the_callback(box, library):
    with ThreadPoolExecutor() as pool:
        run = pool.submit(library.request, "run", "touch a", wait_ms=PATIENCE * 1000)
        box.bailiff("deny", box.pending()[0]["id"], "--message", "no")
        assert (run.result()["outcome"], run.result()["message"]) == ("denied", "no")

    @ON_WAITING
    def approve(_, report):
        library.call("approve", c_int64(report[0].id), "once", False)

    report = library.request("run", "touch b", wait_ms=PATIENCE * 1000, on_waiting=approve)
    assert report["exit_code"] == 0 and not box.path("a").exists() and box.path("b").exists()
