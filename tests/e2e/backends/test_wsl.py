"""The wsl backend, against a stand-in for wsl.exe. test_conformance.py has what all backends share."""

import json
import re
import signal
import tempfile
from pathlib import Path

import pytest
import wsl_stand_in
from box import eventually, remove_tree
from conformance import fetch
from processes import states_of, unique_sleep
from servers import http_server

pytestmark = pytest.mark.skipif(bool(wsl_stand_in.missing()), reason=str(wsl_stand_in.missing()))

THEIRS = "Ubuntu-é"


@pytest.fixture(scope="module")
def rootfs():
    directory = Path(tempfile.mkdtemp(prefix="bf-rootfs-", dir="/var/tmp"))
    directory.chmod(0o755)
    yield wsl_stand_in.make_rootfs(directory)
    remove_tree(directory)


def serve(box, rootfs):
    stand_in = wsl_stand_in.StandIn(box.root / "windows")
    box.env["PATH"] += f":{stand_in.directory}"
    configure(box, rootfs)
    return stand_in.serving()


def configure(box, rootfs, directory="C:\\My distros"):
    settings = {"rootfs": str(rootfs), "directory": directory}
    config = {"backend": "wsl", "autonomy": "contained", "backends": {"wsl": settings}}
    box.configure(json.dumps(config))


@pytest.fixture
def wsl(box, rootfs):
    with serve(box, rootfs) as stand_in:
        yield stand_in


@pytest.fixture
def distro(box, wsl):
    succeed(box, "setup")
    return wsl.distros[our_name(wsl)]


def our_name(wsl):
    [name] = set(wsl.distros) - {THEIRS}
    return name


def do(box, chore):
    return box.bailiff("backend", chore, "wsl", *(["--confirm"] if chore == "reset" else []))


def succeed(box, chore):
    result = do(box, chore)
    assert result.returncode == 0, result
    return result.stdout


def fail(box, chore):
    result = do(box, chore)
    assert result.returncode == 1, result
    return result.stdout + result.stderr


def start(box, script, *flags, **options):
    """The analyser sees nothing in a script, so the backend alone confines it."""
    box.write("script", f"#!/bin/sh\n{script}\n", mode=0o755)
    child = box.start("run", *flags, "--", "./script", **options)
    box.approve_if_asked(child)
    return child


def start_lingering(box):
    command = f"/bin/{unique_sleep()}"
    child = start(box, f"echo >early; echo started; {command}")
    assert child.stdout.readline() == "started\n"
    eventually(lambda: states_of(command), "the command")
    return child, command


def test_setup_status_and_reset(each_box, rootfs):
    box = each_box
    with serve(box, rootfs) as wsl:
        wsl.knows_utf8 = box.uid is not None
        assert "backend setup wsl" in fail(box, "status")
        assert not wsl.calls
        assert "made bailiff-" in succeed(box, "setup")
        first = our_name(wsl)
        assert wsl.distros[first].location == f"C:\\My distros\\{first}"
        assert f"{first} is ready" in succeed(box, "setup")
        assert f"{first} is ready" in succeed(box, "status")
        assert f"unregistered {first}" in succeed(box, "reset")
        assert our_name(wsl) != first and THEIRS in wsl.distros
        result = box.run("id -un >who; echo through >/dev/stdout")
        assert (result.returncode, result.stdout) == (0, "through\n"), result
        assert box.path("who").read_text() == "bailiff\n"
        assert not wsl.runs()


def test_it_says_what_is_missing(box, rootfs):
    assert "install WSL 2" in fail(box, "setup")
    with serve(box, box.root / "absent.tar") as wsl:
        assert "absent.tar: No such file" in fail(box, "setup")
        box.configure("{}")
        assert "set backends.wsl.rootfs" in fail(box, "setup")
        configure(box, rootfs, directory="/mnt/c/WSL")
        assert "expected a Windows folder" in box.bailiff("backend", "setup", "wsl").stderr
        assert not wsl.calls


@pytest.mark.parametrize("knows_utf8", [False, True])
def test_its_messages_are_read_in_either_encoding(box, wsl, knows_utf8):
    wsl.knows_utf8 = knows_utf8
    configure(box, box.write("junk.tar", "no archive"))
    assert "Échec de l’importation. Error code: Wsl/Service/E_FAIL" in fail(box, "setup")


def test_a_failed_setup_leaves_nothing(box, wsl, tmp_path):
    configure(box, wsl_stand_in.make_rootfs(tmp_path, without=["/bin/bash"]))
    assert "lacks /bin/bash" in fail(box, "setup")
    assert list(wsl.distros) == [THEIRS]
    assert "backend setup wsl" in fail(box, "status")


def test_reset_keeps_the_distro_when_it_could_not_make_another(box, wsl, distro):
    configure(box, box.root / "absent.tar")
    assert "absent.tar" in fail(box, "reset")
    assert distro in wsl.distros.values()


def test_it_never_names_a_distro_of_the_owners(box, wsl):
    box.write(box.state / "wsl-distro", f"{THEIRS}\n")
    assert "does not name a distro that Bailiff made" in fail(box, "reset")
    assert not wsl.calls


def test_nothing_runs_unless_automount_and_interop_are_off(box, wsl, distro):
    def refusal():
        result = box.run("echo ran")
        assert (result.returncode, result.stdout) == (125, ""), result
        assert "backend reset wsl" in result.stderr
        return result.stderr

    conf = distro.root / "etc/wsl.conf"
    made = conf.read_text()
    assert "[automount]\nenabled=false\nmountFsTab=false\n" in made
    conf.write_text(made.replace("[interop]\nenabled=false", "[interop]\nenabled=true"))
    assert "/etc/wsl.conf was changed" in refusal()
    distro.terminate()
    conf.write_text("[automount]\nenabled=false\n")
    fail(box, "status")  # which starts it with that
    conf.write_text(made)
    assert "started without /etc/wsl.conf" in refusal()
    distro.terminate()
    wsl.obeys_conf = False
    assert "a Windows drive is mounted" in refusal()
    assert not wsl.runs()


def test_a_command_sees_only_its_own_part_of_the_distro(box, wsl, distro):
    paths = ["mnt/wsl", "run/WSL", "bailiff/runs"]
    (distro.root / "etc/open").mkdir()
    (distro.root / "etc/open").chmod(0o777)
    script = "".join(f"[ -e /{path} ] && echo sees {path}\n" for path in paths)
    script += "touch /etc/open/file && echo wrote; grep CapEff /proc/self/status; pwd"
    result = box.finish(start(box, script))
    assert result.stdout == f"CapEff:\t{'0' * 16}\n{box.workspace}\n", result
    assert all((distro.root / path).exists() for path in paths)


def test_no_value_is_in_the_arguments_of_wsl_exe_and_no_byte_is_changed(box, wsl, distro):
    word = bytes(range(1, 256))
    utf16 = "é\r\n".encode("utf-16-le")
    box.write("script", '#!/bin/sh\nprintf %s "$1" "$TOKEN"; cat\n', mode=0o755)
    child = box.start(
        *("run", "--env", "TOKEN", "--", "./script", word),
        env={"TOKEN": 'the "secret"\n'},
        stdin=box.write("input", utf16).open("rb"),
        text=False,
    )
    box.approve_if_asked(child)
    assert box.finish(child).stdout == word + b'the "secret"\n' + utf16
    words = [word for call in wsl.calls if call[0] != "--import" for word in call]
    assert all(re.fullmatch(r"[a-z0-9/-]+", word) for word in words), words


def test_a_failure_of_wsl_exe_is_not_the_commands_status(box, wsl, distro):
    assert box.run("exit 255").returncode == 255
    wsl.fails_on = "run"
    result = box.run("exit 0", errors="replace")
    assert result.returncode == 125 and "wsl.exe failed with 255" in result.stderr, result
    wsl.fails_on = "fetch"
    kept = box.write("kept")
    result = box.run("rm kept")
    assert result.returncode == 125 and "cannot bring" in result.stderr, result
    assert kept.exists() and not wsl.runs()


def test_a_grant_opens_the_network(box, distro):
    with http_server() as server:
        script = f"cat /etc/resolv.conf; {fetch('127.0.0.1', server)}"
        result = box.finish(start(box, script, "--net", f"127.0.0.1:{server.port}"))
        assert result.stdout.startswith("nameserver") and server.connections == 1, result


def test_ctrl_c_ends_the_tree_and_keeps_what_was_written(box, wsl, distro):
    child, command = start_lingering(box)
    child.send_signal(signal.SIGINT)
    assert box.finish(child).returncode in (130, -signal.SIGINT)
    assert not states_of(command) and not wsl.runs()
    assert box.path("early").exists()


def test_nothing_is_left_when_bailiff_is_killed(box, wsl, distro):
    child, command = start_lingering(box)
    child.kill()
    eventually(lambda: not states_of(command) and not wsl.runs(), "the warden")


def test_prune_takes_what_the_warden_could_not_and_spares_a_live_run(box, wsl, distro):
    child, command = start_lingering(box)
    assert "removed /bailiff" not in succeed(box, "prune")
    wsl.fails_on = "remove"
    child.kill()
    child.wait()
    eventually(lambda: "remove" in wsl.calls[-1], "the warden")
    assert states_of(command)
    assert "removed /bailiff/runs/" in succeed(box, "prune")
    assert not states_of(command) and not wsl.runs()
