"""What the sandbox adds to real work: the `compile`, `grep` and `stream` benchmarks."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "engine"
COMPILE = "cc -O2 -D_GNU_SOURCE -I. -c engine/shell/*.c"
COMPILE_ROUNDS = 16
# Not straight to /dev/null, where grep stops at the first match.
GREP = "grep -rn 'arena_guard(' . | wc -l"
GREP_FILES = 20_000
GREP_ROUNDS = 40
MEGABYTE = 1_000_000


def milliseconds(argv: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def compare(bailiff: str, line: str, rounds: int, most: float) -> None:
    """Runs the line outside and inside in pairs, each first in turn."""
    outside = ["bash", "--norc", "-c", line]
    inside = [bailiff, "run", "--wait", "0", "-c", line]
    if subprocess.check_output(outside) != subprocess.check_output(inside):
        raise SystemExit(f"{line} printed something else in the sandbox")
    pairs = []
    for turn in range(rounds):
        order = -1 if turn % 2 else 1
        pairs.append([milliseconds(argv) for argv in (outside, inside)[::order]][::order])
    for name, times in zip(("outside", "inside"), zip(*pairs)):
        print(f"  {name:<24} median {statistics.median(times):7,.0f} ms")
    low, middle, high = statistics.quantiles([ours / bare for bare, ours in pairs], n=4)
    print(f"  median ratio {middle:.3f}, quartiles {low:.3f} {high:.3f} (target: at most {most})")


def compile_sources(bailiff: str) -> None:
    home = Path(os.environ["BAILIFF_HOME"])
    home.mkdir(mode=0o700)
    (home / "config.yaml").write_text("autonomy: contained\n")
    shutil.copytree(ENGINE, "engine")
    compare(bailiff, COMPILE, COMPILE_ROUNDS, 1.03)


def search_tree(bailiff: str) -> None:
    files = [path for path in ENGINE.rglob("*") if path.is_file()]
    copies = -(-GREP_FILES // len(files))
    for copy in range(copies):
        shutil.copytree(ENGINE, f"copy{copy}")
    size = copies * sum(path.stat().st_size for path in files)
    print(f"  {copies * len(files):,} files, {size / MEGABYTE:.0f} MB")
    compare(bailiff, GREP, GREP_ROUNDS, 1.15)


def stream_output(bailiff: str, peak: Path) -> None:
    for size in (MEGABYTE, 1000 * MEGABYTE):
        run = [bailiff, "run", "--wait", "0", "-c", f"yes 'a line of output' | head -c {size}"]
        # A child of this process would inherit its peak memory, so GNU time stands between.
        timed = ["time", "--format=%M %e", f"--output={peak}", *run]
        with subprocess.Popen(timed, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
            arrived = int(subprocess.check_output(["wc", "-c"], stdin=child.stdout))
        if child.returncode != 0 or arrived != size:
            raise SystemExit(f"{arrived:,} of {size:,} bytes arrived")
        kibibytes, seconds = map(float, peak.read_text().split())
        print(f"  {size // MEGABYTE:>5,} MB   peak {kibibytes / 1024:.1f} MiB   {seconds:.2f} s")
    print("  target: the same peak")
