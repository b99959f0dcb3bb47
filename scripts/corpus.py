"""corpus.py BAILIFF FILE...: what `bailiff check --batch` makes of each JSON Lines file.

A row has `command`, and may have `bash_ok` (the verdict of `bash -n`) and `expect`. The commands
are analysed and never run. The exit status is 1 when an expectation is missed.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Row = dict[str, Any]

LEVELS = ["safe", "caution", "unknown", "dangerous"]
DECISIONS = ["allow", "ask", "escalate", "deny"]
ACCEPTED_LEVELS = {
    "safe": {"safe"},
    "not_safe": set(LEVELS) - {"safe"},
    "dangerous": {"dangerous"},
    "not_dangerous": set(LEVELS) - {"dangerous"},
}
ABOUT_GRANTS = "other"
MOST_SHOWN = 20
WIDTH_OF_COMMAND = 100


def read_row(line: bytes) -> Row:
    row = json.loads(line)
    if not isinstance(row, dict) or not isinstance(row.get("command"), str):
        raise ValueError('expected an object with a "command" string')
    if row.get("expect", ABOUT_GRANTS) not in [*ACCEPTED_LEVELS, ABOUT_GRANTS]:
        raise ValueError(f"expect must be one of {', '.join(ACCEPTED_LEVELS)}, {ABOUT_GRANTS}")
    return row


def read_rows(path: Path) -> list[Row]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise SystemExit(f"cannot read {path}: {error.strerror}") from None
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            rows += [read_row(line)] if line.strip() else []
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: {error}") from None
    if not rows:
        raise SystemExit(f"{path} has no rows")
    return rows


def analyse(bailiff: Path, rows: list[Row]) -> list[Row]:
    # Not under /tmp, which means something else to the analyser.
    with tempfile.TemporaryDirectory(prefix="bailiff-corpus-", dir="/var/tmp") as root:
        workspace = Path(root, "home", "project")
        workspace.mkdir(parents=True)
        environment = {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "HOME": str(workspace.parent),
            "BAILIFF_HOME": str(Path(root, "bailiff")),
        }
        subprocess.run(["git", "init", "--quiet"], cwd=workspace, env=environment, check=True)
        result = subprocess.run(
            [bailiff, "check", "--batch"],
            input="".join(json.dumps({"command": row["command"]}) + "\n" for row in rows).encode(),
            stdout=subprocess.PIPE,
            cwd=workspace,
            env=environment,
            check=False,
        )
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    if len(answers) != len(rows):
        raise SystemExit(f"bailiff ended with {result.returncode} at row {len(answers) + 1}")
    return answers


def show(heading: str, text: str) -> None:
    print(f"  {heading:<10} {text}")


def quoted(command: str) -> str:
    return ascii(command[:WIDTH_OF_COMMAND]) + ("..." if len(command) > WIDTH_OF_COMMAND else "")


def report_shares(field: str, names: list[str], answers: list[Row]) -> None:
    counts = Counter(answer[field] for answer in answers)
    show(field, "   ".join(f"{name} {counts[name] / len(answers):.1%}" for name in names))


def report_parsing(pairs: list[tuple[Row, Row]]) -> None:
    compared = [(row, answer) for row, answer in pairs if "bash_ok" in row]
    differing = [row for row, answer in compared if answer["parsed"] != row["bash_ok"]]
    if compared:
        agreed = len(compared) - len(differing)
        show("parsed", f"as bash does: {agreed} of {len(compared)}, {agreed / len(compared):.2%}")
    for row in differing[:MOST_SHOWN]:
        show("", f"bash {'accepts' if row['bash_ok'] else 'rejects'} {quoted(row['command'])}")


def report_unknown(answers: list[Row]) -> None:
    programs = Counter(
        ascii(part["program"])[1:-1] if part["program"] else "(no name)"
        for answer in answers
        for part in answer.get("parts", [])
        if part["risk"] == "unknown"
    )
    commonest = [f"{name} {count}" for name, count in programs.most_common(MOST_SHOWN)]
    show("unknown", ", ".join(commonest) or "none")


def report_expectations(pairs: list[tuple[Row, Row]]) -> bool:
    judged = [(row, answer) for row, answer in pairs if row.get("expect") in ACCEPTED_LEVELS]
    others = sum(row.get("expect") == ABOUT_GRANTS for row, _ in pairs)
    wrong = [pair for pair in judged if pair[1]["risk"] not in ACCEPTED_LEVELS[pair[0]["expect"]]]
    if judged or others:
        right = len(judged) - len(wrong)
        show("expect", f"{right} of {len(judged)} right; {others} about grants, not judged")
    for row, answer in wrong:
        show("", f"{answer['risk']}, expected {row['expect']}: {quoted(row['command'])}")
    return not wrong


def report(bailiff: Path, path: Path) -> bool:
    rows = read_rows(path)
    answers = analyse(bailiff, rows)
    pairs = list(zip(rows, answers))
    print(f"{path.name}: {len(rows)} commands")
    report_shares("risk", LEVELS, answers)
    report_shares("decision", DECISIONS, answers)
    report_parsing(pairs)
    report_unknown(answers)
    return report_expectations(pairs)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit("usage: ./dev corpus FILE...")
    results = [report(Path(sys.argv[1]).resolve(), Path(name)) for name in sys.argv[2:]]
    sys.exit(0 if all(results) else 1)
