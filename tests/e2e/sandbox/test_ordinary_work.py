"""Everyday programs that need more of the filesystem than the workspace."""

import pytest
from box import Box
from scripts import confined, works

both_backends = pytest.mark.parametrize("backend", ["linux", "landlock"])

PYTHON_CONCURRENCY = """
import asyncio, multiprocessing

def square(number):
    return number * number

if __name__ == "__main__":
    context = multiprocessing.get_context("forkserver")
    with context.Pool(2) as pool, context.Manager() as manager:
        print(list(manager.list(pool.map(square, [2, 3]))))
    print(asyncio.run(asyncio.to_thread(square, 4)))
"""

UNIX_SOCKETS = """
import socket, sys
for path in sys.argv[1:]:
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind(path)
        server.listen()
        client.connect(path)
        client.send(b"x")
        print(server.accept()[0].recv(1).decode())
"""

NODE_CHILDREN = """
const { execSync, spawnSync } = require("child_process");
process.stdout.write(execSync("echo one"));
process.stdout.write(spawnSync("cat", { input: "two\\n" }).stdout);
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.10)
project(hello C)
add_executable(hello hello.c)
enable_testing()
add_test(NAME hello COMMAND hello)
"""


@both_backends
@pytest.mark.parametrize("mode", ["read-only", "workspace-write"])
def test_temporary_files_and_caches(each_box, backend, mode):
    script = """f=$(mktemp); echo one > "$f"; cat "$f"; rmdir "$(mktemp -d)"
                cache=${XDG_CACHE_HOME:-~/.cache}; echo two > "$cache/x"; cat "$cache/x" """
    flags = ("--backend", backend, "--mode", mode)
    host_tmp = {"TMPDIR": str(each_box.outside)}
    assert works(each_box, script, *flags, env=host_tmp) == "one\ntwo\n"
    assert not each_box.path("~/.cache").exists()


@both_backends
def test_devices_and_standard_streams(each_box, backend):
    script = "head -c3 /dev/urandom | wc -c; echo x > /dev/null; cat <(echo one); cat /dev/stdin"
    with each_box.write(each_box.outside / "input", "two\n").open() as file:
        assert works(each_box, script, "--backend", backend, stdin=file) == "3\none\ntwo\n"


@pytest.mark.parametrize("abi", [None, "0", "1", "5"])
def test_python_concurrency_sockets_and_renames(each_box, abi):
    each_box.write("work.py", PYTHON_CONCURRENCY)
    each_box.write("sockets.py", UNIX_SOCKETS)
    script = """python3 work.py; python3 sockets.py here /tmp/there
                mkdir a; python3 -c 'import os; os.rename("work.py", "a/work.py")'"""
    assert works(each_box, script, env={"BAILIFF_LANDLOCK_ABI": abi}) == "[4, 9]\n16\nx\nx\n"


@both_backends
def test_node_child_processes(each_box, backend):
    each_box.write("work.js", NODE_CHILDREN)
    assert works(each_box, "node work.js", "--backend", backend) == "one\ntwo\n"


def test_cmake_make_and_ctest(each_box):
    each_box.write("CMakeLists.txt", CMAKE_PROJECT)
    each_box.write("hello.c", "int main(void) { return 0; }\n")
    assert "100% tests passed" in works(each_box, "cmake -B build; cd build; make; ctest")


def test_a_virtual_environment_even_one_called_env(each_box):
    works(each_box, "python3 -m venv --without-pip .env")
    prefix = works(each_box, ". .env/bin/activate; python -c 'import sys; print(sys.prefix)'")
    assert prefix == f"{each_box.path('.env')}\n"


def test_tmp_lasts_for_the_session_and_caches_for_the_workspace(each_box):
    box = each_box
    name = f"/tmp/{box.root.name}"
    works(box, f"echo one > {name}; echo two > ~/.cache/x")
    assert works(box, f"cat {name}") == "one\n"
    assert works(box, f"cat ~/.cache/x; test ! -e {name}", "--session", "other") == "two\n"
    works(box, "test ! -e ~/.cache/x", cwd=box.mkdir("~/second"))
    box.shell(f"test ! -e {name}")


def test_a_host_file_in_tmp_is_edited_among_the_sessions_files(box):
    host_file = box.path(f"/tmp/{box.root.name}")
    try:
        box.write(host_file, "one\n")
        works(box, "echo old > /tmp/before")
        script = f"sed -i s/one/two/ {host_file}; cat /tmp/before > /tmp/after"
        assert confined(box, script, "--write", host_file).stderr.endswith("started\n")
        assert host_file.read_text() == "two\n"
        assert works(box, "ls /tmp; cat /tmp/after") == "after\nbefore\nold\n"
    finally:
        host_file.unlink(missing_ok=True)


def test_a_workspace_under_tmp_keeps_the_rest_of_tmp_private(binary):
    with Box(binary, parent="/tmp") as box:
        works(box, f"echo one > made; echo two > /tmp/own; test ! -e {box.outside}")
        assert works(box, "cat made /tmp/own") == "one\ntwo\n"


def test_a_working_directory_outside_the_workspace(each_box):
    box = each_box
    box.write(box.outside / "here", "one\n")
    assert box.run("cat here", "--workspace", box.workspace, cwd=box.outside).stdout == "one\n"
    works(box, f"cat here > {box.path('copy')}", "--workspace", box.workspace, cwd=box.outside)
    assert box.path("copy").read_text() == "one\n"


def test_a_granted_path_is_reachable_through_the_owners_link(box):
    box.write(box.outside / "file", "one")
    box.shell(f"ln -s {box.outside} ~/data")
    assert box.run("cat ~/data/file").stdout == "one"


@both_backends
def test_allowed_paths_are_readable(box, backend):
    box.write(box.outside / "a.txt", "one")
    box.write(box.outside / "b.key", "two")
    box.configure(f"paths: {{allow: ['{box.outside}/*.txt']}}")
    script = f"cd {box.outside}; cat a.txt; ! cat b.key"
    assert works(box, script, "--backend", backend) == "one"


def test_lines_that_name_private_paths_stay_private(box):
    name = f"/tmp/{box.root.name}"
    assert box.run(f"echo one > {name}; echo two > ~/.cache/x").returncode == 0
    assert box.run(f"cat {name} ~/.cache/x; ls /tmp").stdout == f"one\ntwo\n{box.root.name}\n"
    box.shell(f"test ! -e {name} && test ! -e ~/.cache")


def test_file_commands_outside_the_workspace(each_box):
    box = each_box
    box.write("a", "one\n")
    for line in (
        "mkdir -p ~/out/deep && cp a ~/out/deep/",
        "cp a ~/b",
        "sed -i s/one/two/ ~/b",
        "mv ~/b ~/c",
        "ln -s c ~/link",
        "rm ~/link",
        "mv ~/c back",
        "rm -r ~/out",
    ):
        result = box.run(line)
        assert result.returncode == 0 and "was not" not in result.stderr, result
    assert box.shell("cat back; ls ~") == "two\nproject\n"
