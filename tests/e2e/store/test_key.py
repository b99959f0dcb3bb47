"""The signing key is in the supervisor's memory, and in that of no process that it forks."""

import ctypes
import ctypes.util
import json
import os
import signal
from pathlib import Path

import pytest
from box import eventually
from hook_calls import allowed, approved
from processes import every_backend, unique_sleep

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to read that memory")

LARGEST_MAPPING = 256 << 20  # the larger ones are the sanitizers'


def traces(box):
    """Each half of the key, of its two pads, and of the hash state after each pad."""
    key = (box.state / "bailiff.key").read_bytes()
    state = ctypes.create_string_buffer(208)  # two of SHA-256, each with its eight words first
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    assert sodium.crypto_auth_hmacsha256_init(state, key, ctypes.c_size_t(len(key))) == 0
    whole = {
        "key": key,
        "inner pad": bytes(byte ^ 0x36 for byte in key),
        "outer pad": bytes(byte ^ 0x5C for byte in key),
        "inner state": state.raw[:32],
        "outer state": state.raw[104:136],
    }
    return [(name, half) for name, value in whole.items() for half in (value[:16], value[16:])]


def found_in(pid, wanted):
    found = set()
    mappings = Path(f"/proc/{pid}/maps").read_text().splitlines()
    assert any("[stack]" in mapping for mapping in mappings)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for mapping in mappings:
            addresses, access = mapping.split()[:2]
            start, end = (int(address, 16) for address in addresses.split("-"))
            if access == "rw-p" and end - start <= LARGEST_MAPPING:
                content = os.pread(memory.fileno(), end - start, start)
                assert len(content) == end - start
                found |= {name for name, piece in wanted if piece in content}
    return found


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def process_running(command):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_text() == command.replace(" ", "\0") + "\0":
                return int(process.name)
        except (OSError, UnicodeDecodeError):
            continue
    return None


def assert_only_the_supervisor_has_the_key(box, sleep):
    init = command = eventually(lambda: process_running(sleep), "the command")
    try:
        while not Path(f"/proc/{init}/exe").samefile(box.binary):
            init = parent_of(init)
        wanted = traces(box)
        assert found_in(init, wanted) == set()
        assert found_in(parent_of(init), wanted) == {"key"}
    finally:
        os.kill(command, signal.SIGKILL)


def plain(box, sleep):
    box.start("run", "-c", sleep)


def approved_run(box, sleep):
    box.start("run", "--write", box.outside, "-c", sleep)
    [request] = box.pending()
    assert box.bailiff("approve", request["id"], "--confirm").returncode == 0


def ticket(box, sleep):
    box.spawn(["bash", "-c", allowed(box, sleep)])


def approved_ticket(box, sleep):
    box.spawn(["bash", "-c", approved(box, f"touch {box.outside}/made; {sleep}")])


def background(box, sleep):
    assert box.bailiff("run", "--background", "-c", sleep).returncode == 0


def preview(box, sleep):
    box.start("preview", "-c", sleep)


@pytest.mark.parametrize("start", [plain, approved_run, ticket, approved_ticket, preview])
def test_the_init_process_never_has_the_key(box, start):
    sleep = unique_sleep()
    start(box, sleep)
    assert_only_the_supervisor_has_the_key(box, sleep)


def test_nor_in_a_background_run_whose_record_is_still_signed(box):
    sleep = unique_sleep()
    background(box, sleep)
    assert_only_the_supervisor_has_the_key(box, sleep)
    eventually(lambda: not box.json("ps"), "the end of the run")
    assert box.bailiff("audit", "verify").returncode == 0


@every_backend
def test_nor_on_any_backend(box, backend):
    box.configure(f"backend: {backend}\n")
    sleep = unique_sleep()
    approved_run(box, sleep)
    assert_only_the_supervisor_has_the_key(box, sleep)


def stopped_interpreter(run):
    """The child that evaluates a condition, or None if its time ran out before it was seen."""
    while run.poll() is None:
        for pid in map(int, Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()):
            try:
                if "Seccomp:\t2" in Path(f"/proc/{pid}/status").read_text():
                    os.kill(pid, signal.SIGSTOP)
                    return pid
            except OSError:
                continue
    return None


def test_the_interpreter_of_a_condition_never_has_the_key(box):
    assert box.run("true").returncode == 0
    rule = {"prefix": ["pwd"], "action": "deny", "when": "while (true) {}"}
    box.configure(json.dumps({"rules": [rule]}))
    interpreter = eventually(lambda: stopped_interpreter(box.start("run", "-c", "pwd")))
    wanted = traces(box)
    assert found_in(interpreter, wanted) == set()
    assert found_in(parent_of(interpreter), wanted) == {"key"}
