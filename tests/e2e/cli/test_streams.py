"""The command's three streams, when none is a terminal."""

import hashlib
import json
import os
import signal
import socket
import stat
import subprocess

import pytest
from box import PATIENCE, eventually
from processes import (
    confining_backends,
    every_backend,
    script,
    start,
    states_of,
    unique_sleep,
    use,
)


@every_backend
def test_streams_and_status(each_box, backend):
    use(each_box, backend)
    child = start(each_box, "cat; echo err >&2; exit 3", stdin=subprocess.PIPE)
    result = each_box.finish(child, "in\n")
    assert (result.returncode, result.stdout) == (3, "in\n")
    assert result.stderr.endswith("err\n")


@confining_backends
@pytest.mark.parametrize("feed", ["cat data | bailiff run -- cat", "bailiff run -- cat <data"])
def test_100_mb_byte_for_byte(box, backend, feed):
    use(box, backend)
    data = os.urandom(1_000_003) * 100
    box.write("data", data)
    assert box.shell(f"{feed} | sha256sum").split()[0] == hashlib.sha256(data).hexdigest()


def test_a_socket_as_input_byte_for_byte(box):
    data = os.urandom(5_000_003)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        child = box.start("run", "--", "sha256sum", stdin=theirs)
        ours.settimeout(PATIENCE)
        ours.sendall(data)
    assert box.finish(child).stdout.split()[0] == hashlib.sha256(data).hexdigest()


@confining_backends
def test_head_ends_the_command_by_sigpipe(each_box, backend):
    use(each_box, backend)
    result = each_box.execute(["bash", "-c", "bailiff run -- yes | head -1; echo ${PIPESTATUS[0]}"])
    assert (result.stdout, result.stderr) == ("y\n141\n", "")


def test_streams_to_one_file_keep_their_order(box):
    use(box, "linux")
    probe = script(box, "import os\nfor i in range(2000): os.write(1 + i % 2, b'%d\\n' % i)")
    assert box.shell(f"bailiff run -- {probe} 2>&1").split() == [str(i) for i in range(2000)]


@pytest.mark.parametrize("make", [os.pipe, lambda: [s.detach() for s in socket.socketpair()]])
def test_a_stalled_reader_does_not_stop_the_timeout(box, make):
    unread, output = make()
    with open(unread), open(output, "w") as sink:
        child = box.start("run", "--timeout", "1", "--", "yes", stdout=sink)
        assert child.wait(PATIENCE) == 124


def test_a_slow_reader_gets_everything(box):
    line = "bailiff run --timeout 1 -- head -c 100000 /dev/zero | (sleep 2; wc -c)"
    assert box.shell(f"set -o pipefail; {line}") == "100000\n"


def test_lost_output_is_a_failure(box):
    result = box.execute(["bash", "-c", "bailiff run -- echo hello >/dev/full"])
    assert result.returncode == 125
    assert "No space left on device" in result.stderr


@confining_backends
@pytest.mark.parametrize("source", ["pipe", "file", "socket"])
def test_unread_input_is_left_for_the_next_reader(box, backend, source):
    use(box, backend)
    line = "bailiff run -- sleep 0.1; bailiff run -c 'read -r a; echo got $a'; cat"
    if source == "socket":
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(b"one\ntwo\n")
            ours.shutdown(socket.SHUT_WR)
            output = box.shell(line, stdin=theirs)
    else:
        box.write("lines", "one\ntwo\n")
        output = box.shell(f"cat lines | ({line})" if source == "pipe" else f"({line}) <lines")
    assert output == "got one\ntwo\n"


@pytest.mark.parametrize("block", [1000, 5000, 70000])
def test_a_long_stream_splits_where_the_command_stopped(box, block):
    data = box.write("data", os.urandom(6_000_000)).read_bytes()
    reader = f"dd bs={block} count={3_500_000 // block} iflag=fullblock status=none"
    box.write("probe", f"#!/bin/sh\nexec {reader}", mode=0o755)
    use(box, "linux")
    box.shell("cat data | (bailiff run -- ./probe >first; cat >rest)")
    assert box.path("first").read_bytes() == data[:3_500_000]
    assert box.path("rest").read_bytes() == data[3_500_000:]


@confining_backends
def test_streams_open_by_name(each_box, backend):
    use(each_box, backend)
    line = "cat /dev/stdin >/dev/stdout; echo err >/dev/stderr"
    result = each_box.bailiff("run", "-c", line, input="in\n")
    assert (result.stdout, result.stderr) == ("in\n", "err\n")


@confining_backends
@pytest.mark.parametrize("redirection", ["0<", "1>>", "2>>", "7<"])
def test_an_inherited_file_is_no_way_out(each_box, backend, redirection):
    use(each_box, backend)
    victim = each_box.write(each_box.outside / "victim", "original")
    probe = script(
        each_box,
        f"""
        import contextlib, os
        with contextlib.suppress(OSError): os.chmod("/proc/self/fd/{redirection[0]}", 0o600)
        with contextlib.suppress(OSError): open("/proc/self/fd/{redirection[0]}", "w").close()
        """,
    )
    each_box.shell(f"bailiff run -- {probe} {redirection}{victim}")
    assert (victim.read_text(), stat.S_IMODE(victim.stat().st_mode)) == ("original", 0o644)
    each_box.shell(f"{probe} {redirection}{victim}")
    assert (victim.read_text(), stat.S_IMODE(victim.stat().st_mode)) == ("", 0o600)


@confining_backends
def test_an_inherited_directory_is_no_way_out(box, backend):
    use(box, backend)
    box.write(box.outside / "file")
    box.write("probe", "#!/bin/sh\nstat -c reached /proc/self/fd/0/file || true\n", mode=0o755)
    assert box.shell(f"bailiff run -- ./probe <{box.outside}") == ""
    assert box.shell(f"./probe <{box.outside}") == "reached\n"


@confining_backends
def test_nothing_can_be_written_into_the_requesters_input(box, backend):
    use(box, backend)
    probe = script(box, "input()\nopen('/proc/self/fd/0', 'w').write('planted\\n')")
    assert "planted" not in box.shell(f"echo own | (bailiff run -- {probe}; cat)")
    assert "planted" in box.shell(f"echo own | ({probe}; cat)")


@confining_backends
def test_only_three_descriptors_and_no_ignored_signals_are_inherited(box, backend):
    use(box, backend)
    box.write("probe", "#!/bin/sh\nls /proc/$$/fd; grep ^Sig[IB] /proc/self/status", mode=0o755)
    words = box.shell("trap '' USR1 PIPE; bailiff run -- ./probe 5</dev/null").split()
    assert set(words[:-4]) - {"10"} == {"0", "1", "2"}  # the shell reads its script from 10
    assert [int(words[-3], 16), int(words[-1], 16)] == [0, 0]


def test_closed_streams(box):
    assert box.shell("bailiff run -c 'cat; echo done' <&- 2>&-") == "done\n"


def test_json_captures_both_streams(box):
    result = json.loads(box.bailiff("run", "--json", "-c", "echo out; echo err >&2").stdout)
    assert (result["stdout"], result["stderr"]) == ("out\n", "err\n")


@every_backend
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT])
def test_interrupts_reach_the_commands_handler(box, backend, number):
    use(box, backend)
    sleeper = unique_sleep()
    probe = script(
        box,
        f"""
        import os, signal, subprocess
        signal.signal({number:d}, lambda *_: os._exit(42))
        subprocess.run({sleeper.split()}, start_new_session=True)
        """,
    )
    child = start(box, probe)
    eventually(lambda: states_of(sleeper), "the command")
    child.send_signal(number)
    assert box.finish(child).returncode == 42
