"""The command that the console starts when a request arrives."""

import json
import time

import pytest
from box import eventually
from tmux import Tmux

FIRST_RUN = "No requests yet"
REPORT = 'printf "%s|%s|%s|%s\\n" $BAILIFF_ID $BAILIFF_LEVEL $BAILIFF_COUNT "$BAILIFF_COMMAND" >>~/told'


def notify(box, command):
    box.configure(json.dumps({"notify": command}))


def told(box, count):
    def lines():
        path = box.home / "told"
        found = path.read_text().splitlines() if path.exists() else []
        return found if len(found) >= count else None

    return eventually(lines, "the notifications")


@pytest.mark.parametrize("command", [REPORT, ["sh", "-c", REPORT]])
def test_it_is_told_the_request_as_text(box, command):
    notify(box, command)
    secret = "ghp_" + "a1B2" * 9
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN)
        box.start("run", "-c", f"touch '\x1b[2J $(touch ~/obeyed)' {secret}")
        assert told(box, 1) == [r"1|caution|1|touch '\x1b[2J $(touch ~/obeyed)' [masked]"]
    assert not (box.home / "obeyed").exists()


def test_it_inherits_no_descriptor(box):
    notify(box, "exec ls -m /proc/self/fd >~/told")
    with Tmux(box):
        box.start("run", "-c", "touch one")
        assert told(box, 1) == ["0, 1, 2, 3"]  # the last is the listing's own


def test_a_slow_noisy_one_holds_nothing_up_and_arrivals_are_merged(box):
    wait = "for i in $(seq 200); do [ -e ~/go ] || sleep 0.1; done"
    notify(box, f"echo NOISE; echo NOISE >&2; echo NOISE >/dev/tty; {REPORT}; {wait}")
    with Tmux(box) as console:
        console.wait_for(FIRST_RUN)
        pid = console.program()
        for count in range(1, 5):
            box.start("run", "-c", f"touch f{count}")
            assert "NOISE" not in console.wait_for(f"Pending ({count})")
        box.write("~/go")
        assert told(box, 2) == ["1|caution|1|touch f1", "4|caution|4|touch f4"]
        eventually(lambda: not box.execute(["pgrep", "-P", pid]).stdout, "it to be reaped")


@pytest.mark.parametrize(
    ("command", "cause"), [("exit 3", "exit status 3"), (["./absent"], "./absent: No such file")]
)
def test_a_failure_shows_once(box, command, cause):
    notify(box, command)
    box.write("absent", "#!/bin/sh\n", mode=0o755)  # the console's directory is not searched
    with Tmux(box) as console:
        box.start("run", "-c", "touch one")
        console.wait_for(f"notify in config.yaml failed: {cause}")
        console.press("k")
        box.start("run", "-c", "touch two")
        console.wait_for("Pending (2)")
        time.sleep(2.3)
        assert "failed" not in console.screen()


@pytest.mark.parametrize("command", [["touch", "told"], "touch told"])
@pytest.mark.parametrize("directory", ["~/project/bin", "~/other/bin"])
def test_a_program_planted_in_a_workspace_is_passed_over(box, command, directory):
    notify(box, command)
    planted = box.write(f"{directory}/touch", "#!/bin/sh\n: >~/obeyed\n", mode=0o755)
    path = {"PATH": f"{planted.parent}:{box.env['PATH']}"}
    with Tmux(box, env=path) as console:
        console.wait_for(FIRST_RUN)
        box.start("run", "-c", "mkdir one", cwd=box.mkdir("~/other"))
        eventually(lambda: (box.state / "told").exists() or box.path("~/obeyed").exists())
    assert not box.path("~/obeyed").exists()
    box.shell("touch control", env=path)
    assert box.path("~/obeyed").exists()
