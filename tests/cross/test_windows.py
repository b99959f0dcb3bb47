"""The windows backend under Wine: the conformance suite's cases, with a native command in place of
its shell scripts, and what is peculiar to Windows. Wine enforces no integrity level or job limit."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest
from box import Box, eventually, remove_tree
from wine import ROOT, Wine, compile_for_windows

HERE = Path(__file__).parent
BINARY = Path(os.environ.get("BAILIFF_BINARY") or ROOT / "build" / "bailiff").resolve()
HELPER = BINARY.with_name("bailiff-windows.exe")
LOW, MEDIUM = "S:(ML;OICI;NW;;;LW)", "S:(ML;OICI;NW;;;ME)"


@pytest.fixture(scope="session")
def wine():
    directory = Path(tempfile.mkdtemp(prefix="bf-wine-", dir="/var/tmp"))
    try:
        with Wine(directory) as started:
            started.probe = compile_for_windows(directory / "probe.exe", HERE / "probe.c")
            sources = [f for f in ROOT.glob("backends/windows/helper/*.c") if f.name != "label.c"]
            visible = directory / "visible.exe"
            compile_for_windows(visible, *sources, HERE / "label_stand_in.c")
            started.helper_with_visible_labels = started.interop(visible)
            started.helper = started.interop(HELPER)
            yield started
    finally:
        remove_tree(directory)


def provide(wine, helper):
    with Box(BINARY, workspace_name="my projé") as box:
        settings = {"helper": str(helper), "wslpath": str(wine.wslpath)}
        box.configure(json.dumps({"backend": "windows", "backends": {"windows": settings}}))
        shutil.copy(wine.probe, box.workspace)
        yield box


@pytest.fixture
def box(wine):
    yield from provide(wine, wine.helper)


@pytest.fixture
def labelled(wine):
    yield from provide(wine, wine.helper_with_visible_labels)


def start(box, *argv, flags=(), **options):
    child = box.start("run", *flags, "--", *argv, **options)
    box.approve_if_asked(child)
    return child


def run(box, *argv, **options):
    return box.finish(start(box, *argv, **options))


def said(result):
    assert result.returncode == 0, result
    return os.fsdecode(result.stdout).split("\0")[:-1]


def lingering(mark):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if f"linger\0{mark}".encode() in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
        except OSError:
            pass
    return found


def family(box, *flags):
    """A running command with a detached child. It ends when its input does."""
    mark = uuid.uuid4().hex
    child = start(box, "./probe.exe", "family", mark, flags=flags, stdin=subprocess.PIPE)
    assert child.stdout.readline() == "started\n", box.finish(child)
    eventually(lambda: lingering(mark), "the command's child")
    return child, mark


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def label(path):
    file = Path(f"{path}.label")
    return file.read_text() if file.exists() else None


def start_helper_alone(box, helper, mark, **more):
    """Without Bailiff, whose own clean-up of Linux processes would hide the job's."""
    fields = {
        "a": "run",
        "r": mark,
        "x": windows_path(box.path("probe.exe")),
        "c": f"probe family {mark}",
        "d": windows_path(box.workspace),
        "w": windows_path(box.workspace),
        **more,
    }
    request = "".join(f"{tag}{value}\0" for tag, value in fields.items()).encode().hex()
    child = box.spawn([helper], env={"BAILIFF_REQUEST_0": request}, stdin=subprocess.PIPE)
    assert child.stdout.readline() == "started\n", box.finish(child)
    eventually(lambda: lingering(mark), "the command's child")
    return child


def test_arguments_arrive_unchanged(box):
    words = ["two words", "", 'a"b', "end\\", "a b\\", '\\\\"', '""', "é😀\nx\r", "%PATH% & ^", "*"]
    words.append("long " * 4000)
    assert said(run(box, "./probe", "arguments", *words, text=False)) == words


def test_a_line_is_split_as_bash_splits_it(box):
    result = box.run("./probe.exe arguments 'a b' c\\&d '' {1,2}")
    assert said(result) == ["a b", "c&d", "", "1", "2"]
    refused = box.run("./probe.exe arguments a | ./probe.exe cat")
    assert (refused.returncode, refused.stdout) == (125, "")
    assert "must be one command" in refused.stderr


def test_streams_pass_byte_for_byte(box):
    data = bytes(range(256)) * 1024
    child = start(box, "./probe.exe", "cat", stdin=subprocess.PIPE, text=False)
    assert box.finish(child, data).stdout == data


@pytest.mark.parametrize("code, status", [(7, 7), (256, 255), (0xC0000005, 255)])
def test_exit_status(box, code, status):
    result = run(box, "./probe.exe", "exit", code)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.count("problem") == 1
    assert (f"0x{code:08X}" in result.stderr) == (code > 255)
    record = box.json("audit")[-1]
    assert (record["backend"], record["exit_code"]) == ("windows", status)


def test_directory(box):
    directory = box.mkdir("sub dir")
    assert said(run(box, "../probe.exe", "directory", cwd=directory)) == [windows_path(directory)]


def test_environment_is_filtered(box):
    given = {"GRANTED": "é 'b' %c%", "WITHHELD": "secret"}
    result = run(box, "./probe.exe", "environment", flags=["--env", "GRANTED"], env=given)
    seen = dict(entry.split("=", 1) for entry in said(result))
    assert seen["GRANTED"] == given["GRANTED"]
    assert not {"WITHHELD", "BAILIFF_REQUEST_0", "WSLENV", "HOME"} & set(seen)
    assert "system32" in seen["PATH"] and "LocalLow" in seen["TEMP"]


def test_a_bare_name_is_not_taken_from_the_working_directory(box):
    result = run(box, "probe.exe", "directory")
    assert result.returncode == 127 and "command not found" in result.stderr


def test_batch_files_run_only_through_cmd_with_plain_arguments(box):
    box.write("build.bat", "@echo %~1>made\r\n")
    for argv in (["./build.bat", "x"], ["./build", "x"], ["cmd", "/c", "build.bat", "x&ver"]):
        result = run(box, *argv)
        assert result.returncode in (125, 127) and "cmd" in result.stderr, result
    assert not box.path("made").exists()
    assert run(box, "cmd", "/c", "build.bat", "a b").returncode == 0
    assert box.path("made").read_text() == "a b\n"


def test_what_windows_cannot_label_is_refused(box):
    linux = box.mkdir("~/linux-only")
    for flags, cwd, cause in [
        ([], linux, "not on one of its drives"),
        (["--write", linux], box.workspace, "not on one of its drives"),
        (["--write", box.outside / "new"], box.workspace, "only what exists"),
    ]:
        result = run(box, "cmd", "/c", "ver", flags=flags, cwd=cwd)
        assert result.returncode in (125, 126) and cause in result.stderr, result


def test_even_a_safe_command_asks_and_the_gaps_are_shown(box):
    assert box.check("ls")["reasons"] == ["unenforced"]
    result = run(box, "./probe.exe", "directory", flags=["--json"])
    gaps = " ".join(json.loads(result.stdout)["gaps"])
    assert "read everything" in gaps and "use the network" in gaps


@pytest.mark.parametrize("how", ["exit", "timeout", "stop", "terminate", "kill"])
def test_every_ending_empties_the_job_and_puts_labels_back(labelled, how):
    box = labelled
    box.write(".claude/settings.json", "{}")
    before = "S:(ML;;NWNR;;;ME)"
    box.write(f"{box.workspace}.label", before)
    child, mark = family(box, *(["--timeout", "4"] if how == "timeout" else []))
    assert (label(box.workspace), label(box.path(".claude"))) == (LOW, MEDIUM)
    if how == "exit":
        child.stdin.close()
    elif how == "stop":
        assert box.bailiff("stop", box.json("ps")[0]["id"]).returncode == 0
    elif how != "timeout":
        child.send_signal(signal.SIGKILL if how == "kill" else signal.SIGTERM)
    status = child.wait(60)
    assert status in {"exit": [0], "timeout": [124], "kill": [-9]}.get(how, [143, -15])
    eventually(lambda: not lingering(mark), "the job to end")
    eventually(lambda: (label(box.workspace), label(box.path(".claude"))) == (before, None))


def test_a_read_only_run_labels_nothing(labelled):
    child, _ = family(labelled, "--mode", "read-only")
    assert label(labelled.workspace) is None
    assert labelled.finish(child, "").returncode == 0


def test_the_last_of_two_runs_puts_the_label_back(labelled):
    first, _ = family(labelled)
    second, _ = family(labelled, "--write", labelled.outside)
    assert labelled.finish(first, "").returncode == 0
    assert labelled.bailiff("backend", "prune").returncode == 0
    assert (label(labelled.workspace), label(labelled.outside)) == (LOW, LOW)
    assert labelled.finish(second, "").returncode == 0
    assert (label(labelled.workspace), label(labelled.outside)) == (None, None)


def test_one_run_cannot_lower_what_another_protects(labelled):
    protected = labelled.write(".claude/settings.json", "{}").parent
    first, _ = family(labelled)
    flags = ["--mode", "read-only", "--write", protected]
    second = run(labelled, "./probe.exe", "directory", flags=flags)
    assert second.returncode == 125 and "different label" in second.stderr
    assert label(protected) == MEDIUM
    assert labelled.finish(first, "").returncode == 0


@pytest.mark.parametrize("then", ["prune", "run"])
def test_a_killed_helper_takes_its_job_along_and_its_labels_go_later(labelled, wine, then):
    box, mark = labelled, uuid.uuid4().hex
    helper = start_helper_alone(box, wine.helper_with_visible_labels, mark)
    helper.kill()
    eventually(lambda: not lingering(mark), "kill on close")
    assert label(box.workspace) == LOW
    if then == "prune":
        assert box.workspace.name in box.bailiff("backend", "prune").stdout
    else:
        said(run(box, "./probe.exe", "directory", flags=["--mode", "read-only"]))
    assert label(box.workspace) is None


@pytest.mark.parametrize("how, status", [("restore", 125), ("deadline", 124)])
def test_a_helper_that_outlives_its_linux_side_is_ended(box, wine, how, status):
    mark = uuid.uuid4().hex
    helper = start_helper_alone(box, wine.helper, mark, t=3000 if how == "deadline" else 0)
    if how == "restore":
        request = f"arestore\0r{mark}\0".encode().hex()
        assert box.execute([wine.helper], env={"BAILIFF_REQUEST_0": request}).returncode == 0
    assert helper.wait(60) == status
    eventually(lambda: not lingering(mark), "the job to end")


def test_a_child_cannot_break_away(box, wine):
    mark = uuid.uuid4().hex
    assert run(box, "./probe.exe", "breakaway", mark).returncode == 1
    control = box.spawn([wine.interop(wine.probe), "breakaway", mark])
    assert control.wait(60) == 0
    for pid in eventually(lambda: lingering(mark), "the unconfined child"):
        os.kill(pid, signal.SIGKILL)
