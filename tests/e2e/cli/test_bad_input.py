"""Bad input gets one line that names the cause, and nothing runs."""

import os

import pytest


def assert_refused(result, status, cause):
    assert (result.returncode, result.stdout) == (status, ""), result
    assert len(result.stderr.splitlines()) == 1 and cause in result.stderr, result


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--timout", "5"], "unknown option --timout; did you mean --timeout?"),
        (["--timeout", "soon"], "--timeout: expected seconds"),
        (["--timeout", "0"], "--timeout: expected a time above zero"),
        (["--memory", "-1"], "--memory: expected megabytes"),
        (["--mode", "yolo"], "read-only, workspace-write, danger-full-access"),
        (["--workspace", "missing"], "missing: No such file or directory"),
        (["--read", "missing"], "missing: No such file or directory"),
        (["--net", "http://a.test/"], "--net: expected HOST"),
        (["--listen", "70000"], "--listen: expected a port"),
        (["--env", "A=b"], "--env: expected a variable's name"),
        (["--backend", "chroot"], "found 'chroot'"),
        (["--session", ""], "--session is empty"),
        (["-c", "ls"], "-c is given twice"),
    ],
)
def test_a_wrong_option_runs_nothing(box, flags, cause):
    box.configure("autonomy: contained")
    assert_refused(box.bailiff("run", *flags, "-c", "touch ran"), 125, cause)
    assert_refused(box.bailiff("check", *flags, "-c", "touch ran"), 2, cause)
    assert os.listdir(box.workspace) == []


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["run"], 125, "no command given"),
        (["run", "-c"], 125, "-c needs a value"),
        (["run", "-c", "ls", "-l"], 125, "unknown option -l"),
        (["run", "-c", "ls", "src"], 125, "put the whole line in quotes"),
        (["aprove", "1"], 2, "did you mean 'approve'?"),
        (["session"], 2, "did you mean 'session end'?"),
        (["approve"], 2, "missing ID"),
        (["approve", "x"], 2, "expected a number"),
        (["approve", "1", "--scope", "forever"], 2, "once, session, permanent"),
        (["approve", "99"], 1, "99"),
        (["grants", "revoke", "99"], 1, "99"),
        (["pending", "\x1b[2J"], 2, "unexpected '\\x1b[2J'"),
    ],
)
def test_wrong_usage(box, arguments, status, cause):
    assert_refused(box.bailiff(*arguments), status, cause)


@pytest.mark.parametrize("name", ["config.yaml", ".bailiff.yaml"])
def test_a_broken_config_stops_even_a_safe_command(box, name):
    file = box.write(box.state / name if name == "config.yaml" else name, "\nrulez: []\n")
    cause = f"{file}:2: unknown key 'rulez'; did you mean 'rules'?"
    assert_refused(box.bailiff("run", "-c", "echo ran"), 125, cause)
    assert_refused(box.bailiff("check", "-c", "echo ran"), 2, cause)
    assert_refused(box.bailiff("doctor"), 2, cause)


def test_an_unknown_backend_in_the_config_has_its_line(box):
    box.configure("\nbackend: linus")
    assert_refused(box.bailiff("run", "-c", "echo ran"), 125, "config.yaml:2: backend: expected")


def test_a_config_in_utf16_reads_the_same(box):
    box.write(box.state / "config.yaml", "autonomy: strict\r\n".encode("utf-16"))
    assert box.check("ls")["decision"] == "ask"


def test_a_directory_that_is_gone(box):
    result = box.execute(["bash", "-c", "mkdir d; cd d; rmdir ../d; exec bailiff run -c 'echo ran'"])
    assert_refused(result, 125, "cannot find the current directory")


def test_closed_streams_do_not_damage_the_store(box):
    box.shell("bailiff run -c 'echo out; echo err >&2' <&- >&- 2>&-")
    assert box.json("audit")[0]["outcome"] == "success"
    assert box.bailiff("audit", "verify").returncode == 0


def test_output_that_cannot_be_written_is_a_failure(box):
    result = box.execute(["bash", "-c", "bailiff check -c ls > /dev/full"])
    assert_refused(result, 1, "No space left on device")


def test_every_command_has_help(box):
    overview = box.bailiff("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    names = [[word for word in line[:29].split() if word.islower()] for line in overview.splitlines()]
    assert ["grants", "revoke"] in names
    for name in names:
        result = box.bailiff(*name, "--help")
        assert result.returncode == 0 and result.stdout.startswith(f"usage: bailiff {name[0]}")
