"""Fails when an include runs against the layering, the engine reaches for the process, or a command
can reach a backend by a second route."""

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[1]
ENGINE = """include base formats config shell workspace caps foreign manifest expression risk policy
    store approval sandbox denials session changes tools preview pipeline admin""".split()
LAYERS = [f"engine/{folder}/" for folder in ENGINE]
LAYERS += ["backends/common/", "backends/", "library/", "tui/"]
PROGRAMS = ("tui/", "backends/e2b/helper/")  # these own their process
PUBLIC_HEADER = "engine/include/bailiff.h"
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"')
PROCESS_WIDE = re.compile(r"(?<![\w.>])(exit|abort|getenv|printf|puts)\(|<n?curses\.h>")
EXECUTE = re.compile(r"(->|\.)execute\(")
# The second is a backend that runs another on its copy of the workspace.
EXECUTE_CALLERS = ("engine/pipeline/execute.c", "backends/openshell/mirror.c")


def layer_of(path: str) -> int:
    return next((rank for rank, layer in enumerate(LAYERS) if path.startswith(layer)), -1)


def faults_in(file: Path) -> Iterator[str]:
    name = file.relative_to(ROOT).as_posix()
    if layer_of(name) < 0:
        yield f"{name}: not in any layer"
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        included = INCLUDE.match(line)
        if included and (".." in included[1] or layer_of(included[1]) < 0):
            yield f"{name}:{number}: write the include from the project's root"
        elif included and layer_of(included[1]) > layer_of(name):
            yield f"{name}:{number}: {included[1]} is in a later layer"
        elif included and name == PUBLIC_HEADER:
            yield f"{name}:{number}: the public header is installed alone"
        if not name.startswith(PROGRAMS) and PROCESS_WIDE.search(line):
            yield f"{name}:{number}: only tui/ may exit, print or read the environment"
    calls = len(EXECUTE.findall(file.read_text(encoding="utf-8")))
    if calls > (name in EXECUTE_CALLERS):
        yield f"{name}: only execute() may call Backend.execute, in one place"


def main() -> int:
    tops = ("engine", "backends", "library", "tui")
    files = [file for top in tops for file in (ROOT / top).rglob("*.[ch]")]
    faults = [fault for file in sorted(files) for fault in faults_in(file)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
