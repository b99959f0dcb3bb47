"""bailiff-archive: its confinement, and what Bailiff does when it lies or is missing."""

import os
import shutil
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from openshell_box import remote, script

PROBE = Path(__file__).parents[1] / "support/archive_probe.c"
HARD_LINK, FILE, DIRECTORY = 0, 1, 2


def test_the_reader_can_do_nothing_but_answer(each_box):
    box = each_box
    library = box.outside / "probe.so"
    subprocess.run(["cc", "-shared", "-fPIC", PROBE, "-o", library], check=True)
    box.write("file", "mine")
    with socket.create_server(("127.0.0.1", 0)) as server, open(box.outside / "log", "w") as log:
        env = {
            "LD_PRELOAD": str(library),
            "PROBE_PORT": str(server.getsockname()[1]),
            "PROBE_FD": str(log.fileno()),
            "PROBE_PID": str(box.spawn(["sleep", "120"]).pid),
        }

        def what_works(**more):
            with open(box.write("archive", bytes(1024))) as archive:
                options = {"env": env | more, "stdin": archive, "pass_fds": [log.fileno()]}
                return box.execute(["bailiff-archive", "list"], **options).stdout.strip()

        assert what_works() == "started"
        everything = "started read create remove inherited connect signal memory code fork exec"
        assert what_works(PROBE_UNCONFINED="1") == everything


def install_alone(box):
    """Gives the box a copy of the program, and returns the path of the helper that it had."""
    helper = box.binary.with_name("bailiff-archive")
    box.binary = Path(shutil.copy(box.binary, box.mkdir(box.outside / "prefix/bin")))
    return helper


def replace_listing(box, lines):
    """A helper that runs these lines in place of listing the returned archive."""
    real = install_alone(box)
    box.write(
        box.outside / "prefix/libexec/bailiff/bailiff-archive",
        f"#!/bin/sh\ncase $(readlink /proc/$$/fd/0) in\n*/incoming.tar) {lines} ;;\n"
        f'*) exec {real} "$@" ;;\nesac\n',
        mode=0o755,
    )
    remote(box)


def frame(path, kind=FILE, offset=0, size=0, link=b""):
    return struct.pack("5Q", kind, 0o644, 0, offset, size) + path + b"\0" + link + b"\0"


@pytest.mark.parametrize(
    "listing, cause",
    [
        (frame(b"new", size=1 << 30), "damaged"),
        (frame(b"new", offset=(1 << 64) - 1, size=2), "damaged"),
        (frame(b"new", offset=2, size=(1 << 64) - 1), "damaged"),
        (frame(b"new", kind=(1 << 32) + FILE), "no known kind"),
        (frame(b"new", kind=DIRECTORY, size=1), "damaged"),
        (frame(b"new", kind=HARD_LINK, size=1, link=b"new"), "damaged"),
        (frame(b"new")[:-1], "damaged"),
        (frame(b"new") + b"\0\0\0", "damaged"),
        (frame(b"new") + frame(b"new/."), "new twice"),
    ],
    ids=range(9),
)
def test_a_false_listing_changes_nothing(box, listing, cause):
    replace_listing(box, f"cat {box.write(box.outside / 'listing', listing)}")
    result = script(box, "true")
    assert result.returncode == 125 and cause in result.stderr, result
    assert os.listdir(box.workspace) == ["script"]


@pytest.mark.parametrize(
    "lines, cause",
    [("kill -KILL $$", "exited with 137"), ("head -c 80M /dev/zero", "names are too long")],
)
def test_a_helper_that_dies_or_floods_changes_nothing(box, lines, cause):
    replace_listing(box, lines)
    result = script(box, "true")
    assert result.returncode == 125 and cause in result.stderr, result
    assert os.listdir(box.workspace) == ["script"]


def test_the_helper_gets_no_variables(box):
    replace_listing(box, f"cat /proc/$$/environ >{box.outside}/variables; exit 1")
    assert script(box, "true").returncode == 125
    assert (box.outside / "variables").read_bytes() == b""


def test_nothing_runs_without_the_helper_which_alone_links_libarchive(box):
    if Path("/usr/local/libexec/bailiff/bailiff-archive").exists():
        pytest.skip("an installed helper would be found")
    helper = install_alone(box)
    gateway = remote(box)
    result = script(box, "echo ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert "bailiff-archive, is missing" in result.stderr and "libarchive-dev" in result.stderr
    assert "create" not in (gateway / "calls").read_text()
    assert b"archive_read_new" in helper.read_bytes()
    assert b"archive_read_new" not in box.binary.read_bytes()
