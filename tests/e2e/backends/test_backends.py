"""Choosing a backend, what each declares, and ordinary work that sandboxes tend to break."""

import json
import platform
import re

import pytest
from installed import SOURCES
from processes import confining_backends, every_backend, report, script, use

# Each runs its arguments on what looks like a machine that has no use for user namespaces.
NO_MORE_NAMESPACES = 'echo 0 >/proc/sys/user/max_{}_namespaces && exec "$@"'
MASKED_PROC = 'mount --bind /dev/null /proc/uptime && exec "$@"'
REFUSE_MOUNT = """
    import ctypes, os, platform, struct, sys
    mount = {"x86_64": 165, "aarch64": 40}[platform.machine()]
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, mount), (6, 0, 0, 0x5000D), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc = ctypes.CDLL(None)
    assert libc.prctl(38, 1, 0, 0, 0) == 0
    assert libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
    os.execvp(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(params=["forbidden", "no network namespace", "masked proc", "no privileges"])
def without_namespaces(each_box, request):
    if request.param == "no privileges":
        if platform.machine() not in ("x86_64", "aarch64"):
            pytest.skip("the filter knows no call numbers for this machine")
        return [script(each_box, REFUSE_MOUNT, name="restricted")]
    line = {
        "forbidden": NO_MORE_NAMESPACES.format("user"),
        "no network namespace": NO_MORE_NAMESPACES.format("net"),
        "masked proc": MASKED_PROC,
    }[request.param]
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", line, "sh"]


def test_the_manuals_table_says_what_doctor_says(box):
    page = (SOURCES / "docs" / "backends.md").read_text()
    table = page.partition("## What each enforces\n\n")[2].partition("\n\n")[0]
    head, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.split("\n")]
    guards = [cell.lower() for cell in head[1:-1]]
    backends = json.loads(box.bailiff("doctor", "--json").stdout)["backends"]
    assert [re.search("`(.*)`", row[0])[1] for row in rows] == [b["name"] for b in backends]
    for row, backend in zip(rows, backends):
        cells = dict(zip(guards, row[1:-1], strict=True))
        always = {guard for guard, cell in cells.items() if cell == "yes"}
        at_best = {guard for guard, cell in cells.items() if cell != "no"}
        assert always <= set(backend["declares"]) <= at_best, backend["name"]
        assert row[-1] == backend["checked"]


def test_auto_is_linux(each_box):
    assert report(each_box, "--", "true")["backend"] == "linux"


def test_auto_drops_to_landlock_by_trying(each_box, without_namespaces):
    result = report(each_box, "--", "echo", "ran", wrapper=without_namespaces)
    assert (result["backend"], result["stdout"]) == ("landlock", "ran\n")
    assert [row["backend"] for row in each_box.json("audit")] == ["landlock"]


def test_a_named_backend_does_not_drop(each_box, without_namespaces):
    use(each_box, "linux")
    result = each_box.execute([*without_namespaces, "bailiff", "run", "--", "echo", "ran"])
    assert (result.returncode, result.stdout) == (125, "")
    assert "namespace" in result.stderr


def test_doctor_tries_the_same(each_box, without_namespaces):
    advice = "allow unprivileged user namespaces"
    assert advice in each_box.execute([*without_namespaces, "bailiff", "doctor"]).stdout
    assert advice not in each_box.bailiff("doctor").stdout


def test_auto_never_drops_to_local(each_box, without_namespaces):
    each_box.env["BAILIFF_LANDLOCK_ABI"] = "0"
    result = each_box.execute([*without_namespaces, "bailiff", "run", "--", "echo", "ran"])
    assert (result.returncode, result.stdout) == (125, "")


def test_fallback_warn_and_execute_runs_unconfined_and_says_so(each_box, without_namespaces):
    each_box.configure("fallback: warn-and-execute")
    each_box.env["BAILIFF_LANDLOCK_ABI"] = "0"
    run = [*without_namespaces, "bailiff", "run", "--wait", "0", "--"]
    result = each_box.execute([*run, "echo", "ran"])
    assert (result.returncode, result.stdout) == (0, "ran\n")
    assert "running unconfined" in result.stderr
    assert [row["backend"] for row in each_box.json("audit")] == ["local"]
    assert each_box.execute([*run, "touch", "made"]).returncode == 126  # policy still applies


def test_fallback_request_approval_asks_even_about_a_safe_command(each_box, without_namespaces):
    each_box.configure("fallback: request-approval")
    each_box.env["BAILIFF_LANDLOCK_ABI"] = "0"
    child = each_box.spawn([*without_namespaces, "bailiff", "run", "--", "echo", "ran"])
    [request] = each_box.pending()
    assert (request["risk"], request["reasons"]) == ("safe", ["unenforced"])
    assert [line["kind"] for line in request["diff"]] == ["unconfined"]
    assert each_box.bailiff("approve", request["id"]).returncode == 0
    assert each_box.finish(child).stdout == "ran\n"


def test_linux_works_without_landlock(box):
    use(box, "linux-0")
    assert report(box, "--", "echo", "ran")["stdout"] == "ran\n"


@pytest.mark.parametrize(
    "backend, flags, gap, declared",
    [
        ("linux", [], "network", False),
        ("linux", ["--net", "localhost:1"], "network", False),
        ("linux-5", ["--net", "localhost:1"], "abstract", False),
        ("landlock-5", [], "can signal", True),
        ("landlock-6", [], "can signal", False),
        ("local", [], "no isolation", True),
    ],
)
def test_gaps_are_declared(box, backend, flags, gap, declared):
    use(box, backend)
    assert (gap in " ".join(report(box, *flags, "--", "true")["gaps"])) == declared


@confining_backends
def test_full_access_is_unconfined_but_timed(box, backend):
    use(box, backend)
    box.write("probe", f"#!/bin/sh\ntouch {box.outside}/made; sleep 120", mode=0o755)
    assert box.run("./probe", "--mode", "danger-full-access", "--timeout", "1").returncode == 124
    assert (box.outside / "made").exists()


@every_backend
def test_programs_that_cannot_run(box, backend):
    use(box, backend)
    box.write("plain", "echo from $0 $1\n", mode=0o755)
    box.write("data")

    def run(*argv):
        child = box.start("run", "--", *argv)
        box.approve_if_asked(child)
        return box.finish(child)

    missing = run("no-such-program")
    assert missing.returncode == 127
    assert "no-such-program: command not found" in missing.stderr
    assert run("./data").returncode == 126
    assert run("./plain", "word").stdout == "from ./plain word\n"


@every_backend
def test_the_command_has_a_session_of_its_own(box, backend):
    use(box, backend)
    child = box.start("run", "--", script(box, "import os\nprint(os.getsid(0) == os.getppid())"))
    box.approve_if_asked(child)
    assert box.finish(child).stdout == "True\n"


def test_loopback_and_unix_sockets_work_inside(each_box):
    probe = script(
        each_box,
        """
        import socket
        for family, address in [(socket.AF_INET, ("localhost", 0)), (socket.AF_UNIX, "socket"),
                                (socket.AF_UNIX, "/tmp/socket"), (socket.AF_UNIX, "\\0abstract")]:
            server, client = socket.socket(family), socket.socket(family)
            server.bind(address)
            server.listen()
            client.connect(server.getsockname())
            client.send(b"x")
            print(server.accept()[0].recv(1).decode(), end="")
        """,
    )
    result = each_box.run(probe)
    assert result.stdout == "xxxx", result


@confining_backends
def test_gdb(each_box, backend):
    use(each_box, backend)
    each_box.write("main.c", "int answer = 42; int main(void) { return 0; }\n")
    each_box.shell("gcc -g -o main main.c")
    result = each_box.run("gdb -q -batch -ex 'break main' -ex run -ex 'print answer' ./main")
    assert "Breakpoint 1, main" in result.stdout and "$1 = 42" in result.stdout, result
    assert "randomization" not in result.stderr


@confining_backends
def test_address_sanitizer(each_box, backend):
    use(each_box, backend)
    each_box.write("leak.c", "#include <stdlib.h>\nint main(void) { return !malloc(77); }\n")
    each_box.shell("gcc -fsanitize=address -o leak leak.c")
    assert "77 byte(s) leaked" in each_box.run("./leak", "--memory", "256").stderr
