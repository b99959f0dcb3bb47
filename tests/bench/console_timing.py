"""Times the real console on a pseudo-terminal, from a key or an event to what it then draws."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import termios
import time
from pathlib import Path

PATIENCE_SECONDS = 600
QUIET_SECONDS = 0.15
ARMING_SECONDS = 0.6
ROUNDS = 20
RECORDS = 1_000_000
PAGE_DOWN, PAGE_UP, ESCAPE = b"\x1b[6~", b"\x1b[5~", b"\x1b"


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


class Console:
    def __init__(self, bailiff: str) -> None:
        self.terminal, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.process = subprocess.Popen(
            [bailiff],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            env={**os.environ, "TERM": "xterm-256color"},
        )
        os.close(inner)

    def close(self) -> None:
        self.process.terminate()
        self.settle()
        self.process.wait()
        os.close(self.terminal)

    def read(self, seconds: float) -> bytes:
        try:
            ready = select.select([self.terminal], [], [], seconds)[0]
            return os.read(self.terminal, 1 << 16) if ready else b""
        except OSError:  # it has ended
            return b""

    def until(self, text: bytes) -> None:
        shown = b""
        while text not in shown:
            more = self.read(PATIENCE_SECONDS)
            if not more:
                raise SystemExit(f"the console never showed {text!r}")
            shown = shown[-len(text) :] + more

    def settle(self) -> None:
        """Discards what is drawn for a moment."""
        end = time.perf_counter() + QUIET_SECONDS
        while (left := end - time.perf_counter()) > 0:
            self.read(left)

    def press(self, key: bytes, expected: bytes = b"\x1b") -> float:
        """Milliseconds until it draws `expected`; by default, anything."""
        self.settle()
        start = time.perf_counter()
        os.write(self.terminal, key)
        self.until(expected)
        return milliseconds_since(start)

    def cpu_ticks(self) -> int:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])

    def until_idle(self) -> None:
        before = -1
        while before != (before := self.cpu_ticks()):
            self.settle()

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def report(name: str, samples: list[float], target: int) -> None:
    print(
        f"  {name:<34} median {statistics.median(samples):6.1f} ms"
        f"   worst {max(samples):6.1f} ms   (target: {target})",
        flush=True,
    )


def time_opening(bailiff: str) -> None:
    samples = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        console = Console(bailiff)
        console.until(b"Recent")
        samples.append(milliseconds_since(start))
        console.close()
    report("opening the console", samples, 100)


def time_requests(bailiff: str, console: Console) -> None:
    arrivals, starts = [], []
    for _ in range(ROUNDS):
        console.settle()
        start = time.perf_counter()
        run = [bailiff, "run", "-c", "echo started; touch made"]
        with subprocess.Popen(run, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            console.until(b"Remember")
            arrivals.append(milliseconds_since(start))
            time.sleep(ARMING_SECONDS)
            console.settle()
            start = time.perf_counter()
            os.write(console.terminal, b"o")
            if not child.stdout or child.stdout.readline() != b"started\n":
                raise SystemExit("the approved command did not run")
            starts.append(milliseconds_since(start))
    report("starting `run`, to the request", arrivals, 50)
    report("the key, to the command's output", starts, 50)


def time_history(console: Console) -> None:
    report("opening History", [console.press(b"4", b"HEAD~")], 100)
    keys = [PAGE_UP, PAGE_DOWN, PAGE_DOWN, PAGE_UP] * (ROUNDS // 4) + [b"g", b"G", b"g"]
    report("paging", [console.press(key) for key in keys], 100)
    console.press(b"/")
    report("a search, each key", [console.press(bytes([key])) for key in b"no such thing"], 100)
    report("interrupting it", [console.press(ESCAPE)], 100)


def measure(bailiff: str) -> None:
    subprocess.run([str(Path(bailiff).with_name("fill_history")), str(RECORDS)], check=True)
    time_opening(bailiff)
    console = Console(bailiff)
    try:
        console.until(b"Recent")
        time_requests(bailiff, console)
        time_history(console)
        start = time.perf_counter()
        console.until_idle()
        print(f"  idle again after {milliseconds_since(start) / 1000:.1f} s of verifying")
        print(f"  peak memory {console.peak_megabytes():.1f} MB (target: 50)")
    finally:
        console.close()
