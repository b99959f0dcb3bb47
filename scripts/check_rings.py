"""Fails when files call each other in a ring: check_rings.py BUILD TARGET...

One file calls another when its object uses a symbol that the other's defines. The targets must
have been built."""

import graphlib
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
OBJECT = re.compile(r" -o (CMakeFiles/([^/]+)\.dir/\S+)")

Calls = dict[tuple[str, str], list[str]]  # the symbols, by the calling and the called file


class Inherent(NamedTuple):
    """Calls that may close a ring. Each file's path must start with a match of its regex."""

    caller: str
    called: str
    reason: str


PARSER = r"engine/shell/(parse_|scanner)"
RESOLVER = r"engine/shell/(?!parse_|scanner)"
INHERENT = [
    Inherent(PARSER, PARSER, "recursive descent: a word can hold a command"),
    Inherent(RESOLVER, RESOLVER, "resolving a word runs through the commands in it"),
    Inherent("engine/risk/", "engine/risk/", "an argument can be a command, as in `sh -c`"),
    Inherent("backends/registry.c", "backends/openshell/", "a table; mirror mode picks from it"),
    Inherent("tui/cli/commands.c", "tui/cli/agents/hook.c", "a table; the hook prints its help"),
    Inherent("tui/console/views.c", "tui/console/", "a table of the views, which use the console"),
    Inherent("tui/console/preview/preview.c", "tui/console/preview/", "a table of its keys"),
]


def find_objects(build: Path, targets: list[str]) -> dict[str, Path]:
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        output = OBJECT.search(entry["command"])
        source = Path(entry["file"]).resolve()
        if output and output[2] in targets and not source.is_relative_to(build):
            objects[source.relative_to(ROOT).as_posix()] = build / output[1]
    return objects


def read_calls(objects: dict[str, Path]) -> Calls:
    definers: dict[str, str] = {}
    uses: list[tuple[str, str]] = []
    for source, path in objects.items():
        for line in subprocess.check_output(["nm", "-gP", path], text=True).splitlines():
            symbol, kind = line.split()[:2]
            if kind == "U":
                uses.append((source, symbol))
            else:
                definers[symbol] = source
    calls: Calls = {}
    for source, symbol in uses:
        if symbol in definers:
            calls.setdefault((source, definers[symbol]), []).append(symbol)
    return calls


def find_ring(calls: Calls, allowed: list[Inherent]) -> list[str]:
    """Files that each call the next, with the first again at the end; or none."""
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for caller, called in sorted(calls):
        if not any(re.match(i.caller, caller) and re.match(i.called, called) for i in allowed):
            order.add(called, caller)
    try:
        order.prepare()
    except graphlib.CycleError as cycle:
        return list(cycle.args[1])
    return []


def main(build: Path, targets: list[str]) -> int:
    calls = read_calls(find_objects(build, targets))
    if ring := find_ring(calls, INHERENT):
        print("these files call each other in a ring:", file=sys.stderr)
        for caller, called in zip(ring, ring[1:]):
            print(f"  {caller} -> {called}: {', '.join(calls[caller, called])}", file=sys.stderr)
        return 1
    needless = [i for i in INHERENT if not find_ring(calls, [j for j in INHERENT if j != i])]
    for entry in needless:
        print(f"{entry.caller} is in no ring; remove it from INHERENT", file=sys.stderr)
    return 1 if needless else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
