"""Where the build under test and its sources are, and a check of an installed copy."""

import os
from pathlib import Path

SUPPORT = Path(__file__).resolve().parent
SOURCES = SUPPORT.parents[2]
BUILT = Path(os.environ.get("BAILIFF_BINARY") or SOURCES / "build" / "bailiff").resolve()
BUILD = BUILT.parent


def assert_does_the_main_job(box, program):
    box.binary = program
    box.env["PATH"] = "/usr/bin:/bin"
    notes = box.write("notes.txt")
    assert box.bailiff("run", "-c", "ls").stdout == "notes.txt\n"
    assert box.bailiff("run", "--wait", "0", "-c", "rm notes.txt").returncode == 126
    assert notes.exists()
    assert box.run("rm notes.txt").returncode == 0
    assert not notes.exists()
    assert [row["risk"] for row in box.json("audit")] == ["safe", "caution", "caution"]
