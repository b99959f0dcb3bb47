"""Benchmarks: bench.py BAILIFF [NAME...]. docs/performance.md describes the method."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

ROUNDS = 1000
WARM_UP_ROUNDS = 20
BWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent true".split()


@dataclass
class Bench:
    """A scratch home and workspace, which are also this process's environment and directory."""

    bailiff: str
    root: Path


def time_process(argv: list[str]) -> float:
    """Milliseconds from the spawn to the exit."""
    streams = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(argv[0], argv, os.environ, file_actions=streams), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(argv)} failed with wait status {status}")
    return elapsed * 1000


def side_by_side(commands: dict[str, list[str]]) -> list[float]:
    """Runs the commands in turns, so that noise falls on all alike. Returns their means."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        for name, argv in commands.items():
            times[name].append(time_process(argv))
    measured = {name: samples[WARM_UP_ROUNDS:] for name, samples in times.items()}
    for name, samples in measured.items():
        print(
            f"  {name:<24} mean {statistics.mean(samples):6.2f} ms"
            f"   median {statistics.median(samples):6.2f} ms"
            f"   p95 {statistics.quantiles(samples, n=20)[-1]:6.2f} ms"
        )
    return [statistics.mean(samples) for samples in measured.values()]


def startup(bench: Bench) -> None:
    """A whole run of `true`: decided, confined and recorded"""
    run = [bench.bailiff, "run", "--", "true"]
    if b'"backend":"linux"' not in subprocess.check_output([bench.bailiff, "doctor", "--json"]):
        raise SystemExit("the linux backend is not available here")
    ours, theirs = side_by_side({"bailiff run -- true": run, "bubblewrap": BWRAP})
    print(f"  ratio of means {ours / theirs:.2f} (target: at most 1.00)")


BENCHMARKS: dict[str, Callable[[Bench], None]] = {"startup": startup}


def enter_scratch(root: Path) -> None:
    workspace = root / "home" / "project"
    workspace.mkdir(parents=True)
    os.chdir(workspace)
    os.environ.clear()
    os.environ.update(
        PATH="/usr/local/bin:/usr/bin:/bin",
        HOME=str(root / "home"),
        BAILIFF_HOME=str(root / "bailiff"),
        LANG="C.UTF-8",
    )
    subprocess.run(["git", "init", "--quiet"], check=True)


def main(bailiff: str, names: list[str]) -> None:
    for name in set(names) - set(BENCHMARKS):
        raise SystemExit(f"no benchmark is called {name}; there are: {', '.join(BENCHMARKS)}")
    for name in names or BENCHMARKS:
        root = Path(tempfile.mkdtemp(prefix="bailiff-bench-", dir="/var/tmp"))
        try:
            enter_scratch(root)
            print(f"{name}: {BENCHMARKS[name].__doc__}")
            BENCHMARKS[name](Bench(bailiff, root))
        finally:
            shutil.rmtree(root)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), sys.argv[2:])
