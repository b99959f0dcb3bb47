"""What is particular to `bubblewrap`. The conformance suite has its claims."""

import json
import os
import shutil
import signal

import pytest
from box import Box, eventually
from processes import start, states_of, unique_sleep, use
from providers.bubblewrap import PROVIDER
from scripts import assert_stopped, works

BWRAP = shutil.which("bwrap", path="/usr/bin:/bin")
pytestmark = pytest.mark.skipif(bool(PROVIDER.missing()), reason=str(PROVIDER.missing()))

STATUS = "grep -E '^(Cap(Prm|Eff|Bnd)|NoNewPrivs|Seccomp):' "


@pytest.fixture
def wrapped(each_box):
    use(each_box, "bubblewrap")
    return each_box


def with_bwrap_replaced(box, replacement, *arguments):
    """Runs bailiff in a mount namespace of its own, where that file is in bwrap's place."""
    line = f'mount --bind {replacement} {BWRAP} && exec bailiff "$@"'
    return box.execute(["unshare", "--mount", "sh", "-c", line, "sh", *arguments])


def test_bwrap_is_init_and_has_no_more_privileges_than_the_command(wrapped):
    wrapped.env["BAILIFF_LANDLOCK_ABI"] = "0"  # with Landlock, the command cannot even see it
    name, *lines = works(wrapped, f"cat /proc/1/comm; {STATUS} -h /proc/{{1,2,self}}/status").split()
    assert name == "bwrap"
    assert lines[1::2] == (["0" * 16] * 3 + ["1", "2"]) * 3


def test_the_init_process_s_command_line_is_hidden(wrapped):
    assert_stopped(wrapped, ["grep -qa 'bailiff.run\\|pytho[n]' /proc/$PPID/cmdline"])


def test_a_bwrap_on_path_is_never_run(box):
    use(box, "bubblewrap")
    box.write("bin/bwrap", f"#!/bin/sh\ntouch {box.outside}/ran\n", mode=0o755)
    path = f"{box.path('bin')}:{box.env['PATH']}"
    result = box.run("echo ran", "--json", env={"PATH": path})
    assert json.loads(result.stdout)["stdout"] == "ran\n"
    assert not list(box.outside.iterdir())


@pytest.mark.parametrize(
    "mode, reason", [(0o755, "bwrap: no namespaces today"), (0o777, "install the bubblewrap")]
)
def test_an_unusable_bwrap_runs_nothing_and_says_why(box, mode, reason):
    use(box, "bubblewrap")
    broken = box.write("~/bwrap", "#!/bin/sh\necho bwrap: no namespaces today >&2; exit 1\n", mode)
    result = with_bwrap_replaced(box, broken, "run", "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert reason in result.stderr


def test_a_bwrap_without_bind_fd_is_unavailable(box):
    old = box.write("~/bwrap", "#!/bin/sh\necho bwrap: Unknown option >&2; exit 1\n", 0o755)
    result = with_bwrap_replaced(box, old, "backend", "status", "bubblewrap")
    assert result.returncode == 1
    assert "a bwrap with --bind-fd" in result.stdout and "Unknown option" in result.stdout


def test_links_that_bwrap_would_follow_stay_guarded(wrapped):
    wrapped.write("settings/agent.json", "{}")
    wrapped.write("secret", "KEY=1")
    wrapped.shell("git init -q . && ln -s settings .claude && ln -s secret .env")
    assert_stopped(wrapped, ["cat .env", "echo >.claude/agent.json", "rm .claude"])


def test_a_link_planted_in_tmp_does_not_lead_a_mount_astray(binary):
    with Box(binary) as box, Box(binary, parent="/tmp") as other:
        use(box, "bubblewrap")
        file = other.write(other.outside / "file", "from the host")
        works(box, f"ln -s /oldroot{box.outside} {other.root}")
        assert works(box, f"cat {file}", "--read", file) == "from the host"
        assert not list(box.outside.iterdir())
        works(box, f"test ! -e {file}")


def test_a_single_file_can_be_replaced_and_nothing_beside_it(wrapped):
    file = wrapped.write(wrapped.outside / "file", "old\n")
    works(wrapped, f"sed -i s/old/new/ {file}; touch {wrapped.outside}/other", "--write", file)
    assert file.read_text() == "new\n"
    assert list(wrapped.outside.iterdir()) == [file]


def test_root_cannot_change_the_devices_or_the_kernels_files(wrapped):
    mounts = works(wrapped, "findmnt -nro TARGET,VFS-OPTIONS")
    read_only = {row.split()[0] for row in mounts.splitlines() if " ro," in row}
    assert {"/", "/dev", "/dev/null", "/dev/tty"} <= read_only
    assert "/proc" in read_only or wrapped.uid is not None or os.geteuid() != 0


def test_a_handled_interrupt_and_a_fatal_signal_are_the_commands_own(box):
    use(box, "bubblewrap")
    sleep = unique_sleep()
    child = start(box, f"trap 'exit 7' INT; {sleep}")
    eventually(lambda: states_of(sleep), "the command")
    child.send_signal(signal.SIGINT)
    assert box.finish(child).returncode == 7
    assert box.run("kill -TERM $$").returncode == 128 + signal.SIGTERM
