"""Whole runs amid many records, rules, grants and files, in turns with the same in an empty setting."""

import json
import os
import random
import statistics
import subprocess
from pathlib import Path
from typing import Callable

RECORDS = 1_000_000
RULES = 1000
GRANTS = 1000
GRANTS_A_LINE = 25
GRANTS_FOR_TOUCH = 50
FILES = 100_000
FILES_A_DIRECTORY = 100
LATE = "web"  # a directory that sorts last in git's index; runs start there if it exists
ROUNDS = 300
WARM_UP_ROUNDS = 10
COMMANDS = (["true"], ["touch", "granted"])
PROGRAMS = "git npm cargo docker kubectl terraform make go pip aws gh yarn helm psql curl".split()

Grant = Callable[[str], None]
Timer = Callable[[list[str]], float]


def enter(setting: Path) -> None:
    project = setting / "home" / "project"
    os.chdir(project / LATE if (project / LATE).exists() else project)
    os.environ.update(HOME=str(setting / "home"), BAILIFF_HOME=str(setting / "bailiff"))


def make_rule(number: int) -> str:
    """Of ten rules, five are prefixes, three globs and two regexes; three hold paths or a host."""
    program, task = PROGRAMS[number % len(PROGRAMS)], f"task{number}"
    forms: list[dict[str, object]] = [
        {"prefix": [program, task], "action": "sandbox"},
        {"prefix": [program, "run", task], "action": "allow"},
        {"prefix": [program, task], "action": "sandbox", "read": [f"~/data/{task}/**"]},
        {"prefix": [f"./scripts/{task}"], "action": "sandbox", "write": [f"~/out/{task}"]},
        {"prefix": [program, task], "action": "deny", "message": "Use the pipeline"},
        {"glob": f"{program} {task} *", "action": "sandbox", "net": [f"{task}.example.test"]},
        {"glob": f"{program} * --{task}*", "action": "ask"},
        {"glob": f"*{task}.pem*", "action": "escalate", "priority": 5},
        {"regex": rf"^{program} (apply|destroy)\s+{task}\b", "action": "deny", "priority": 10},
        {"regex": rf"\b{task}-[0-9a-f]+ .*--force", "action": "ask"},
    ]
    return f"- {json.dumps(forms[number % len(forms)])}\n"


def add_rules(setting: Path, _: Grant) -> None:
    rules = [make_rule(number) for number in range(RULES)]
    (setting / "bailiff" / "config.yaml").write_text("rules:\n" + "".join(rules[: RULES // 2]))
    (setting / "bailiff" / "rules.yaml").write_text("".join(rules[RULES // 2 :]))


def add_grants(setting: Path, grant: Grant) -> None:
    """Those for `touch` match the measured command, each with another outside file."""
    for number in range(GRANTS_FOR_TOUCH):
        outside = setting / f"outside{number}"
        outside.touch()
        grant(f"touch {outside}")
    for first in range(GRANTS_FOR_TOUCH, GRANTS, GRANTS_A_LINE):
        grant("; ".join(f"./missing{first + n} x" for n in range(GRANTS_A_LINE)))


def add_files(_setting: Path, _grant: Grant) -> None:
    for number in range(FILES):
        directory = Path(f"d{number // FILES_A_DIRECTORY}")
        directory.mkdir(exist_ok=True)
        (directory / f"f{number}").touch()
    subprocess.run(["git", "add", "--all"], check=True)


def add_env(_setting: Path, _grant: Grant) -> None:
    Path(".env").write_text("TOKEN=made-up\n")


def add_late_env(setting: Path, grant: Grant) -> None:
    Path(LATE).mkdir()
    enter(setting)
    add_env(setting, grant)


def compare(bailiff: str, settings: dict[str, Path], time: Timer, command: list[str]) -> None:
    times: dict[str, list[float]] = {name: [] for name in settings}
    order = list(settings)
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        random.shuffle(order)  # a run pays for some of the kernel's work on the one before
        for name in order:
            enter(settings[name])
            times[name].append(time([bailiff, "run", "--wait", "0", "--", *command]))
    medians = {name: statistics.median(times[name][WARM_UP_ROUNDS:]) for name in settings}
    print(f"  bailiff run -- {' '.join(command)}")
    for name, median in medians.items():
        added, ratio = median - medians["empty"], median / medians["empty"]
        print(f"    {name:<28} median {median:6.2f} ms   {added:+5.2f} ms   ratio {ratio:.2f}")


def prepare(bailiff: str, root: Path, grant: Grant) -> dict[str, Path]:
    def add_records(_setting: Path, _grant: Grant) -> None:
        subprocess.run([Path(bailiff).with_name("fill_history"), str(RECORDS)], check=True)

    recipes: dict[str, list[Callable[[Path, Grant], None]]] = {
        "empty": [],
        "a million records": [add_records],
        "1,000 rules": [add_rules],
        "1,000 grants": [add_grants],
        "1,000 grants and rules": [add_grants, add_rules],
        "100,000 files": [add_files],
        "an untracked .env": [add_env],
        "100,000 files and .env": [add_files, add_env],
        "100,000 files and web/.env": [add_files, add_late_env],
    }
    settings = {name: root / f"setting{number}" for number, name in enumerate(recipes)}
    for name, setting in settings.items():
        (setting / "home" / "project").mkdir(parents=True)
        enter(setting)
        subprocess.run(["git", "init", "--quiet"], check=True)
        grant(" ".join(COMMANDS[1]))
        for add in recipes[name]:
            add(setting, grant)
    os.sync()
    return settings


def measure(bailiff: str, root: Path, grant: Grant, time: Timer) -> None:
    settings = prepare(bailiff, root, grant)
    for command in COMMANDS:
        compare(bailiff, settings, time, command)
    print("  target: at most +2 ms with the rules, and otherwise a ratio of at most 1.10")
