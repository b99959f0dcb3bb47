"""What the `startup` and `rivals` benchmarks need besides a stopwatch."""

import ctypes
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Callable, Iterator

NOBODY = 65534
CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
# Read now, because the benchmarks change the environment.
AGENTS = Path(__file__).resolve().parents[2] / "build/agents/node_modules/.bin"
OWN_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), str(AGENTS)])
RIVALS = {"codex sandbox": ["codex", "sandbox", "--", "true"], "sandbox-runtime": ["srt", "true"]}


def in_child(work: Callable[[], None]) -> None:
    """For work that changes the process for good."""
    sys.stdout.flush()
    child = os.fork()
    if child == 0:
        try:
            work()
            sys.stdout.flush()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        raise SystemExit(1)


def become_nobody(root: Path) -> None:
    """Hands the scratch directory over, with no store."""
    shutil.rmtree(os.environ["BAILIFF_HOME"])
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", root], check=True)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def peak_mebibytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def print_memory(bailiff: str) -> None:
    """Peak resident sets, while a `cat` that has started waits for more."""
    argv = [bailiff, "run", "--", "cat"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        assert run.stdin and run.stdout
        run.stdin.write(b"\n")
        run.stdout.read(1)
        children = subprocess.check_output(["pgrep", "--parent", str(run.pid)]).split()
        own = peak_mebibytes(run.pid)
        init = sum(peak_mebibytes(int(child)) for child in children)
    print(f"  memory {own:.1f} + init {init:.1f} = {own + init:.1f} MiB (target: under 8)")


def installed_rivals() -> Iterator[tuple[str, list[str]]]:
    for name, (program, *arguments) in RIVALS.items():
        found = shutil.which(program, path=OWN_PATH)
        if found:
            yield name, [found, *arguments]
        else:
            print(f"  {name:<24} not installed")


def leave_network() -> None:
    """So that the others' telemetry and update checks reach nobody, and cost no waiting."""
    libc = ctypes.CDLL(None, use_errno=True)
    user, group = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWNET | (CLONE_NEWUSER if user else 0)) != 0:
        raise OSError(ctypes.get_errno(), "cannot make a network namespace")
    if user:
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
