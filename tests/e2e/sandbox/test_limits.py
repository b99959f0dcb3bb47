"""Time, memory and process limits cover the whole tree, and nothing outlives a run."""

import signal

import pytest
from box import eventually
from processes import every_backend, script, start, states_of, unique_sleep, use


def daemon(command):
    """Starts it in a session of its own, with no parent, and waits until it runs."""
    return (
        f"(setsid {command} </dev/null >/dev/null 2>&1 &)\n"
        f"until pgrep -fx '{command}' >/dev/null; do sleep 0.01; done\n"
    )


def shell_script(box, text):
    box.write("probe", "#!/bin/bash\n" + text, mode=0o755)
    return "./probe"


def outcome(box):
    return box.json("audit", "--limit", "1")[0]["outcome"]


def eaters(box, count, megabytes):
    return script(
        box,
        f"""
        import os, time
        for _ in range({count}):
            if os.fork() == 0:
                held = b"x" * ({megabytes} << 20)
                time.sleep(2)
                os._exit(0)
        for _ in range({count}):
            os.wait()
        print("survived")
        """,
    )


@every_backend
def test_a_daemon_is_killed_and_reported(each_box, backend):
    use(each_box, backend)
    sleeper = unique_sleep()
    result = each_box.run(shell_script(each_box, daemon(sleeper)))
    assert result.returncode == 0
    assert "killed 1 process left running: sleep" in result.stderr
    assert states_of(sleeper) == []


def test_the_same_daemon_lives_on_unconfined(box):
    sleeper = unique_sleep()
    pid = box.shell(shell_script(box, daemon(sleeper) + f"pgrep -fx '{sleeper}'"))
    assert len(states_of(sleeper)) == 1
    box.shell(f"kill {pid}")


@every_backend
def test_nothing_survives_the_death_of_bailiff(each_box, backend):
    use(each_box, backend)
    sleeper = unique_sleep()
    child = start(each_box, shell_script(each_box, daemon(sleeper) + sleeper))
    eventually(lambda: len(states_of(sleeper)) == 2, "both processes")
    child.kill()
    eventually(lambda: not states_of(sleeper), "both to die")


@every_backend
def test_timeout_kills_a_tree_that_ignores_sigterm(each_box, backend):
    use(each_box, backend)
    sleeper = unique_sleep()
    probe = shell_script(each_box, f"trap '' TERM; echo early\n{daemon(sleeper)}{sleeper}")
    result = each_box.run(probe, "--timeout", "1")
    assert (result.returncode, result.stdout) == (124, "early\n")
    assert outcome(each_box) == "timeout"
    assert states_of(sleeper) == []


@every_backend
def test_stopping_itself_does_not_stop_the_clock(box, backend):
    use(box, backend)
    assert box.run(shell_script(box, "kill -STOP $$"), "--timeout", "1").returncode == 124


@every_backend
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_bailiff_ends_the_run_after_a_grace(box, backend, number):
    use(box, backend)
    sleeper = unique_sleep()
    child = start(box, shell_script(box, f"trap 'echo tidied' TERM HUP; {sleeper} & wait"))
    eventually(lambda: states_of(sleeper), "the command")
    child.send_signal(number)
    result = box.finish(child)
    assert result.stdout == "tidied\n"
    assert result.returncode in (128 + number, -number)
    assert outcome(box) == "interrupted"
    assert states_of(sleeper) == []


@every_backend
def test_memory_is_summed_over_the_tree(each_box, backend):
    use(each_box, backend)
    result = each_box.run(eaters(each_box, 4, 40), "--memory", "100")
    assert (result.returncode, result.stdout) == (137, "")
    assert "memory limit of 100 MB" in result.stderr


def test_the_same_memory_is_fine_under_a_higher_limit(box):
    assert box.run(eaters(box, 4, 40), "--memory", "400").stdout == "survived\n"


@every_backend
def test_shared_pages_count_once(box, backend):
    use(box, backend)
    probe = script(
        box,
        """
        import mmap, os, time
        reserved = mmap.mmap(-1, 1 << 30)
        held = b"x" * (50 << 20)
        for _ in range(6):
            if os.fork() == 0:
                time.sleep(0.5)
                os._exit(0)
        for _ in range(6):
            os.wait()
        """,
    )
    result = box.run(probe, "--memory", "128")
    assert result.returncode == 0, result


def test_memory_counts_after_the_first_thread_has_ended(box):
    probe = script(
        box,
        """
        import ctypes, os, threading, time
        def hoard():
            time.sleep(0.2)
            held = b"x" * (150 << 20)
            time.sleep(2)
            os._exit(0)
        threading.Thread(target=hoard).start()
        ctypes.CDLL(None).pthread_exit(None)
        """,
    )
    assert box.run(probe, "--memory", "64").returncode == 137


def test_files_in_dev_shm_count_as_memory(box):
    use(box, "linux")
    probe = shell_script(box, "head -c 150M /dev/zero >/dev/shm/hoard && sleep 2 && echo survived")
    assert box.run(probe, "--memory", "64").stdout == ""
    assert box.run(probe, "--memory", "400").stdout == "survived\n"


def crowd(box, count):
    box.write(
        "crowd.c",
        "#include <sys/wait.h>\n#include <unistd.h>\n"
        f"int main(void) {{ for (int i = 0; i < {count}; i++) {{ int pid = fork();\n"
        "if (pid < 0) return 1; if (pid == 0) { sleep(3); _exit(0); } }\n"
        "while (wait(0) > 0) {} return 0; }\n",
    )
    box.shell("gcc -o crowd crowd.c")
    return "./crowd"


@every_backend
def test_process_count(each_box, backend):
    use(each_box, backend)
    result = each_box.run(crowd(each_box, 1100))
    assert result.returncode == 137
    assert "limit of 1024 processes" in result.stderr


def test_the_same_crowd_is_fine_unconfined(box):
    assert box.execute([crowd(box, 1100)]).returncode == 0
