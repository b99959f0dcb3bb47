"""On a terminal the command has a private one, and it feels like the real thing."""

import os
import signal
import time

import pytest
from box import eventually
from processes import Terminal, script, states_of, unique_sleep, use
from providers import bubblewrap


@pytest.fixture(params=["linux", "bubblewrap", "landlock"])
def terminal(each_box, request):
    if request.param == "bubblewrap" and (reason := bubblewrap.PROVIDER.missing()):
        pytest.skip(reason)
    use(each_box, request.param)
    with Terminal(each_box) as made:
        modes = made.modes()
        yield made
        assert made.modes() == modes, "the terminal was not restored"


def test_it_is_private_and_has_a_name(each_box, terminal):
    probe = script(
        each_box,
        """
        import os
        with open(os.ttyname(0), "w") as by_name, open("/dev/stdout", "w") as by_stream:
            print(os.fstat(0).st_dev, os.fstat(0).st_rdev, file=by_name, flush=True)
            print(os.tcgetpgrp(0) == os.getpgrp(), file=by_stream)
        """,
    )
    real = os.fstat(terminal.slave)
    device, foreground, _ = terminal.output_of(f"bailiff run -- {probe}").split("\r\n")
    assert device != f"{real.st_dev} {real.st_rdev}"
    assert foreground == "True"


def test_ctrl_c_reaches_the_handler(each_box, terminal):
    probe = script(
        each_box,
        """
        import sys, time
        try:
            print("ready")
            time.sleep(120)
        except KeyboardInterrupt:
            print("handled")
            sys.exit(7)
        """,
    )
    terminal.enter(f"bailiff run -- {probe}")
    terminal.expect("ready")
    terminal.type("\x03")
    terminal.expect("handled")
    assert terminal.status() == 7


def test_ctrl_c_without_a_handler(terminal):
    terminal.enter("bailiff run -- cat")
    terminal.wait_until_raw()
    terminal.type("\x03")
    assert terminal.status() == 130


@pytest.mark.parametrize("redirection", ["", "</dev/null >/dev/null 2>&1"])
def test_ctrl_c_ends_a_script_around_the_run(each_box, terminal, redirection):
    sleeper = unique_sleep()
    each_box.write("loop", f"for i in 1; do bailiff run -- {sleeper} {redirection}; touch on; done")
    terminal.enter("bash loop")
    eventually(lambda: states_of(sleeper), "the command")
    terminal.type("\x03")
    terminal.expect(terminal.PROMPT)
    assert "130" in terminal.output_of("echo $?")
    assert not each_box.path("on").exists()
    assert each_box.json("audit")[0]["exit_code"] == 130


def test_a_sigint_from_elsewhere_is_an_exit_status(box):
    sleeper = unique_sleep()
    child = box.start("run", "-c", sleeper)
    eventually(lambda: states_of(sleeper), "the command")
    child.send_signal(signal.SIGINT)
    assert box.finish(child).returncode == 130


@pytest.mark.parametrize("pipe", ["", " | cat"])
def test_ctrl_z_stops_the_whole_tree_and_fg_resumes_it(each_box, terminal, pipe):
    sleeper = unique_sleep()
    each_box.write("probe", f"#!/bin/sh\nsetsid {sleeper} &\nread a; echo got $a", mode=0o755)
    terminal.enter(f"bailiff run -- ./probe{pipe}")
    eventually(lambda: states_of(sleeper), "the command")
    terminal.wait_until_raw()
    terminal.type("\x1a")
    terminal.expect("Stopped")
    eventually(lambda: states_of(sleeper) == ["T"], "the daemon to stop")
    terminal.enter("fg")
    terminal.wait_until_raw()
    terminal.type("word\r")
    terminal.expect("got word")
    assert terminal.status() == 0


def test_time_spent_stopped_does_not_count(box):
    with Terminal(box) as terminal:
        terminal.enter("bailiff run --timeout 3 -- cat")
        terminal.wait_until_raw()
        terminal.type("\x1a")
        terminal.expect(terminal.PROMPT)
        time.sleep(3.5)
        terminal.enter("fg")
        terminal.wait_until_raw()
        terminal.type("\x04")
        assert terminal.status() == 0


def test_dev_tty_works_beside_piped_streams(each_box, terminal):
    probe = script(each_box, "import getpass\nprint(input(), getpass.getpass('secret? '))")
    terminal.enter(f"echo piped | bailiff run -- {probe} >answer")
    terminal.expect("secret? ")
    terminal.type("typed\r")
    assert terminal.status() == 0
    assert each_box.path("answer").read_text() == "piped typed\n"


def test_resize(each_box, terminal):
    probe = script(
        each_box,
        """
        import os, signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
        print(*os.get_terminal_size())
        signal.sigwait([signal.SIGWINCH])
        print(*os.get_terminal_size())
        """,
    )
    terminal.enter(f"bailiff run -- {probe}")
    terminal.expect("80 24")
    terminal.resize(40, 132)
    terminal.expect("132 40")
    assert terminal.status() == 0


def test_vi(each_box, terminal):
    each_box.write("notes.txt", "first\n")
    each_box.write("edit", "#!/bin/sh\nexec vi notes.txt", mode=0o755)
    terminal.enter("bailiff run -- ./edit")
    terminal.expect("first")
    terminal.type("osecond\x1b:wq\r")
    assert terminal.status() == 0
    assert each_box.path("notes.txt").read_text() == "first\nsecond\n"


def test_a_pager_keeps_the_keyboard(each_box, terminal):
    pager = script(
        each_box,
        """
        import os, sys, termios, time, tty
        keys = os.open("/dev/tty", os.O_RDWR)
        first, modes = input(), termios.tcgetattr(keys)
        tty.setcbreak(keys)
        print("showing", first)
        time.sleep(0.6)
        print("key", os.read(keys, 1).decode())
        termios.tcsetattr(keys, termios.TCSANOW, modes)
        """,
    )
    terminal.enter(f"bailiff run -- yes | {pager}")
    terminal.expect("showing y")
    terminal.type("q")
    terminal.expect("key q")
    assert terminal.status() == 0


def test_a_piped_command_that_polls_gets_its_input(each_box, terminal):
    probe = script(
        each_box,
        """
        import select
        print("ready", flush=True)
        select.select([0], [], [])
        print("got", input())
        """,
    )
    terminal.enter(f"bailiff run -- {probe} | cat")
    terminal.expect("ready")
    terminal.type("word\n")
    terminal.expect("got word")
    assert terminal.status() == 0


def test_pasted_lines_go_to_whoever_reads_them(terminal):
    terminal.type("bailiff run -- sleep 0.5\nbailiff run -c 'read a; echo got $a'\nword\n")
    terminal.expect("got word")
    assert terminal.status() == 0


def test_in_the_background_it_prints_and_stops_only_to_read(terminal):
    assert "one\r\ntwo\r\n" in terminal.output_of("bailiff run -c 'echo one; echo two' & wait")
    terminal.output_of("set -b; bailiff run -c 'read a; echo got $a' & wait")
    assert "Stopped" in terminal.output_of("jobs")
    terminal.enter("fg")
    terminal.wait_until_raw()
    terminal.type("word\r")
    terminal.expect("got word")
    assert terminal.status() == 0


def test_it_is_restored_after_a_timeout_and_after_sigterm(terminal):
    terminal.enter("bailiff run --timeout 0.5 -- cat")
    assert terminal.status() == 124
    assert not terminal.is_raw()
    terminal.enter("bailiff run -- cat")
    terminal.wait_until_raw()
    os.kill(os.tcgetpgrp(terminal.master), signal.SIGTERM)
    assert terminal.status() == 143
