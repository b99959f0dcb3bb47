"""A Safe command in a large repository, in turns with `git status` there."""

import os
import random
import statistics
import subprocess
import time
from pathlib import Path
from typing import Callable

PACKAGES = 40
DIRECTORIES_A_PACKAGE = 50
NAMES = """index.ts View.tsx View.test.tsx helpers.js styles.css service.py test_service.py main.go
    README.md fixture.json""".split()
ROUNDS = 200
WARM_UP_ROUNDS = 10
SETTLING_SECONDS = 2.5  # a directory that changed more recently is listed on every run
TARGET = 0.4


def make_repository(top: Path, packages: int) -> None:
    """Committed files four levels deep, and an ignored .env in every tenth package."""
    top.mkdir()
    (top / ".gitignore").write_text(".env\n")
    (top / "README.md").write_text("A made-up project.\n")
    for package in range(packages):
        for number in range(DIRECTORIES_A_PACKAGE):
            directory = top / f"packages/package{package}/area{number // 10}"
            directory = directory / f"feature{number}" if number % 10 else directory
            directory.mkdir(parents=True)
            for name in NAMES:
                (directory / name).write_text(f"{name}\n")
        if package % 10 == 9:
            (top / f"packages/package{package}/.env").write_text("TOKEN=made-up\n")
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
    for words in (["init", "--quiet"], ["add", "--all"], [*identity, "commit", "--message", "first"]):
        subprocess.run(["git", *words], cwd=top, check=True, stdout=subprocess.DEVNULL)


def measure(bailiff: str, root: Path, timer: Callable[[list[str]], float]) -> None:
    large, tiny = root / "large", root / "tiny"
    make_repository(large, PACKAGES)
    make_repository(tiny, 0)
    os.sync()
    time.sleep(SETTLING_SECONDS)
    safe = [bailiff, "run", "--wait", "0", "--", "cat", "README.md"]
    turns = {
        "git status": (large, ["git", "status"]),
        "the command": (large, safe),
        "the command, in 2 files": (tiny, safe),
    }
    times: dict[str, list[float]] = {name: [] for name in turns}
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        for name in random.sample(list(turns), len(turns)):
            os.chdir(turns[name][0])
            times[name].append(timer(turns[name][1]))
    status, whole, least = (statistics.median(times[name][WARM_UP_ROUNDS:]) for name in turns)
    for name, median in zip(turns, (status, whole, least)):
        print(f"  {name:<28} median {median:6.2f} ms")
    print(f"  the whole run is {whole / status:.2f} of git status (target: at most {TARGET})")
    print(f"  what the files add to it is {(whole - least) / status:.2f}")
