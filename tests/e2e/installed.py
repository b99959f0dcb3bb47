"""The build under test, installed somewhere else."""

import os
from pathlib import Path

SOURCES = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BAILIFF_BINARY") or SOURCES / "build" / "bailiff").resolve().parent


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
