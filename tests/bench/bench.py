"""Benchmarks: bench.py BAILIFF [NAME...]. docs/performance.md describes the method."""

import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import console_timing
import download_timing
import names
import overhead
import scale
import startup_parts
from shapes import MIB, SHAPES

ROUNDS = 1000
RIVAL_ROUNDS = 30
WARM_UP_SHARE = 50
BWRAP = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent true".split()
BATCH_SIZE = 40000
BATCH_ROUNDS = 3
PREVIEW_ROUNDS = 50
PREVIEW_FILES = 100_000
FILES_A_DIRECTORY = 100
MOST_CPU_SECONDS = 10
MOST_ADDRESS_SPACE = 2048 * MIB
# Read now, because the benchmarks change the environment and the directory.
CHOSEN_COMMANDS = os.environ.get("BENCH_COMMANDS") and Path(os.environ["BENCH_COMMANDS"]).resolve()
OWN_COMMANDS = Path(__file__).resolve().with_name("commands.txt")


@dataclass
class Bench:
    """A scratch home and workspace, which are also this process's environment and directory."""

    bailiff: str
    root: Path


def time_process(argv: list[str], stdin: str) -> float:
    """Milliseconds from the spawn to the exit."""
    streams = [
        (os.POSIX_SPAWN_OPEN, fd, path, os.O_RDWR, 0)
        for fd, path in enumerate((stdin, os.devnull, os.devnull))
    ]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(argv[0], argv, os.environ, file_actions=streams), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{' '.join(argv)} failed with wait status {status}")
    return elapsed * 1000


def side_by_side(
    commands: dict[str, list[str]], stdin: str = os.devnull, rounds: int = ROUNDS
) -> list[float]:
    """Runs the commands in turns, so that noise falls on all alike. Returns their means."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    warm_up = max(1, rounds // WARM_UP_SHARE)
    for _ in range(warm_up + rounds):
        for name, argv in commands.items():
            times[name].append(time_process(argv, stdin))
    measured = {name: samples[warm_up:] for name, samples in times.items()}
    for name, samples in measured.items():
        print(
            f"  {name:<24} mean {statistics.mean(samples):6.2f} ms"
            f"   median {statistics.median(samples):6.2f} ms"
            f"   p95 {statistics.quantiles(samples, n=20)[-1]:6.2f} ms"
        )
    return [statistics.mean(samples) for samples in measured.values()]


def against_bubblewrap(bailiff: str) -> None:
    run = [bailiff, "run", "--", "true"]
    if b'"backend":"linux"' not in subprocess.check_output([bailiff, "doctor", "--json"]):
        raise SystemExit("the linux backend is not available here")
    print("  as an ordinary user" if os.getuid() else "  as root")
    # A command that can follow a link anywhere also has the system searched for secrets.
    listing = [bailiff, "run", "--", "ls"]
    ours, theirs, _ = side_by_side(
        {"bailiff run -- true": run, "bubblewrap": BWRAP, "bailiff run -- ls": listing}
    )
    print(f"  ratio of means {ours / theirs:.2f} (target: at most 1.15)")
    startup_parts.print_memory(bailiff)


def startup(bench: Bench) -> None:
    """A whole run of `true`: decided, confined and recorded"""
    # Installed, as bubblewrap is, and where anyone may run it.
    installed = str(shutil.copy(bench.bailiff, bench.root / "installed"))

    def as_nobody() -> None:
        startup_parts.become_nobody(bench.root)
        against_bubblewrap(installed)

    against_bubblewrap(installed)
    if os.getuid() == 0:
        startup_parts.in_child(as_nobody)


def rivals(bench: Bench) -> None:
    """`true` in the agents' own sandboxes, where `codex` and `srt` are installed"""
    commands = {"bailiff run -- true": [bench.bailiff, "run", "--", "true"], "bubblewrap": BWRAP}
    commands.update(startup_parts.installed_rivals())
    if node := shutil.which("node", path=startup_parts.OWN_PATH):
        os.environ["PATH"] += os.pathsep + os.path.dirname(node)

    def measure() -> None:
        startup_parts.leave_network()
        side_by_side(commands, rounds=RIVAL_ROUNDS)

    startup_parts.in_child(measure)


def compile_sources(bench: Bench) -> None:
    """Compiling Bailiff's shell parser, outside and inside the sandbox"""
    overhead.compile_sources(bench.bailiff)


def grep(bench: Bench) -> None:
    """`grep -r` over copies of Bailiff's engine, outside and inside the sandbox"""
    overhead.search_tree(bench.bailiff)


def stream(bench: Bench) -> None:
    """Peak memory with 1 MB of output, and with 1 GB"""
    overhead.stream_output(bench.bailiff, bench.root / "peak")


def hook(bench: Bench) -> None:
    """A hook's verdict on a Safe command, as a whole process"""
    call = {
        "session_id": "bench",
        "cwd": os.getcwd(),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "git status --short | head -20"},
    }
    event = bench.root / "event.json"
    event.write_text(json.dumps(call))
    argv = [bench.bailiff, "hook", "claude"]
    if b"--ticket" not in subprocess.check_output(argv, input=event.read_bytes()):
        raise SystemExit("the hook did not allow the command")
    side_by_side({"bailiff hook claude": argv, "true": ["true"]}, str(event))
    print("  target: under 5 ms")


@dataclass
class Cost:
    seconds: float  # of CPU time, the kernel's included
    megabytes: float


def limit_child() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_ADDRESS_SPACE, MOST_ADDRESS_SPACE))


def check_batch(bench: Bench, commands: list[str]) -> Cost:
    """The cost of one whole `check --batch`, which runs none of the commands."""
    rows, peak = bench.root / "rows.jsonl", bench.root / "peak"
    rows.write_text("".join(json.dumps({"command": command}) + "\n" for command in commands))
    # A child of this process would inherit its peak memory, so GNU time stands between.
    argv = ["time", "--format=%M", f"--output={peak}", bench.bailiff, "check", "--batch"]
    with rows.open() as stdin:
        child = subprocess.Popen(
            argv, stdin=stdin, stdout=subprocess.DEVNULL, preexec_fn=limit_child
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode != 0:
        raise SystemExit(f"check --batch failed on {commands[0][:40]!r}: {peak.read_text()}")
    return Cost(usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024)


def batch_commands() -> list[str]:
    if CHOSEN_COMMANDS:
        rows = CHOSEN_COMMANDS.read_bytes().splitlines()
        commands: list[str] = [json.loads(row)["command"] for row in rows if row.strip()]
        return commands * max(1, round(BATCH_SIZE / len(commands)))
    forms = [form.replace("\\n", "\n") for form in OWN_COMMANDS.read_text().splitlines()]
    return [forms[n % len(forms)].replace("@", str(n)) for n in range(BATCH_SIZE)]


def grant_permanently(bench: Bench, line: str) -> None:
    run = [bench.bailiff, "run", "--wait", "30", "-c", line]
    with subprocess.Popen(run, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while not (waiting := subprocess.check_output([bench.bailiff, "pending", "--json"])):
            if child.poll() is not None:
                raise SystemExit(f"{line} ended without asking")
            time.sleep(0.02)
        request = str(json.loads(waiting)["id"])
        subprocess.check_output([bench.bailiff, "approve", request, "--scope", "permanent"])


def batch(bench: Bench) -> None:
    """`check --batch` on agents' commands, or on the JSON Lines file that BENCH_COMMANDS names"""
    commands = batch_commands()

    def measure(name: str) -> None:
        costs = [check_batch(bench, commands) for _ in range(BATCH_ROUNDS)]
        rate = len(commands) / statistics.median(cost.seconds for cost in costs)
        print(f"  {name:<24} {rate:7,.0f} commands a second   {costs[0].megabytes:.0f} MB")

    measure("without a store")
    subprocess.run([bench.bailiff, "run", "--", "true"], check=True)
    measure("with a store")
    grant_permanently(bench, "touch granted")
    measure("with a grant")
    print("  target: at least 20,000")


def growth(bench: Bench) -> None:
    """One hostile line of 16, 128 and 1,024 KiB: linear growth is 8 times a step"""
    for name, shape in SHAPES.items():
        costs = [check_batch(bench, [shape(size)]) for size in (MIB // 64, MIB // 8, MIB)]
        columns = [f"{cost.seconds * 1000:6.0f} ms {cost.megabytes:4.0f} MB" for cost in costs]
        print(f"  {name:<24}", "  ".join(columns), flush=True)


def download(bench: Bench) -> None:
    """curl fetching 1 GB from a server on loopback, direct and through the sandbox"""
    with download_timing.server() as port:
        line = f"curl --silent --fail --output /dev/null http://localhost:{port}/"
        grant_permanently(bench, line)
        download_timing.measure(
            lambda: time_process(["bash", "-c", line], os.devnull),
            lambda: time_process([bench.bailiff, "run", "--wait", "0", "-c", line], os.devnull),
        )


def preview(bench: Bench) -> None:
    """Previewing a one-file edit, in an empty workspace and in one of 100,000 files"""
    Path("edited").write_text("old\n")
    argv = [bench.bailiff, "preview", "-c", "echo new > edited"]

    def measure(name: str) -> None:
        if b"+new" not in subprocess.check_output(argv, stderr=subprocess.DEVNULL):
            raise SystemExit("the preview did not show the edit")
        samples = [time_process(argv, os.devnull) for _ in range(PREVIEW_ROUNDS)]
        print(
            f"  {name:<24} median {statistics.median(samples):6.2f} ms"
            f"   p95 {statistics.quantiles(samples, n=20)[-1]:6.2f} ms"
        )

    measure("1 file")
    for number in range(PREVIEW_FILES):
        directory = Path(f"d{number // FILES_A_DIRECTORY}")
        if number % FILES_A_DIRECTORY == 0:
            directory.mkdir()
        (directory / f"f{number}").touch()
    measure(f"{PREVIEW_FILES:,} files")
    print("  target: under 100 ms")


def console(bench: Bench) -> None:
    """The console at 200x50, on a history of a million records"""
    console_timing.measure(bench.bailiff)


def at_scale(bench: Bench) -> None:
    """Whole runs amid a million records, a thousand grants and rules, or 100,000 files"""
    scale.measure(
        bench.bailiff,
        bench.root,
        lambda line: grant_permanently(bench, line),
        lambda argv: time_process(argv, os.devnull),
    )


def among_names(bench: Bench) -> None:
    """A Safe command among 20,000 files in 2,000 directories, against `git status` there"""
    names.measure(bench.bailiff, bench.root, lambda argv: time_process(argv, os.devnull))


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    "startup": startup,
    "rivals": rivals,
    "compile": compile_sources,
    "grep": grep,
    "stream": stream,
    "scale": at_scale,
    "names": among_names,
    "hook": hook,
    "batch": batch,
    "growth": growth,
    "download": download,
    "preview": preview,
    "console": console,
}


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


def main(bailiff: str, chosen: list[str]) -> None:
    for name in set(chosen) - set(BENCHMARKS):
        raise SystemExit(f"no benchmark is called {name}; there are: {', '.join(BENCHMARKS)}")
    for name in chosen or BENCHMARKS:
        root = Path(tempfile.mkdtemp(prefix="bailiff-bench-", dir="/var/tmp"))
        try:
            enter_scratch(root)
            print(f"{name}: {BENCHMARKS[name].__doc__}")
            BENCHMARKS[name](Bench(bailiff, root))
        finally:
            shutil.rmtree(root)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]), sys.argv[2:])
