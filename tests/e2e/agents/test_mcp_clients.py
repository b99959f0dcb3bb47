"""`bailiff mcp` with the official TypeScript clients."""

import json
import shutil

import declared
import pytest
from installed import SOURCES

CLIENTS = SOURCES / "tests/mcp"
NODE = shutil.which("node")


@pytest.mark.skipif(
    not NODE or not (CLIENTS / "node_modules" / "@modelcontextprotocol").is_dir(),
    reason="needs Node, and `npm install --prefix tests/mcp`",
)
@pytest.mark.parametrize(
    "generation, version", [("old", None), ("fallback", "2025-11-25"), ("new", "2026-07-28")]
)
def test_an_official_client(box, generation, version):
    box.configure("trial_runs: 0\n")
    manifest = declared.write_manifest(box, ["echo", "{{word}}"], parameters=["word"])
    box.bailiff("tool", "add", manifest)
    result = box.execute([NODE, CLIENTS / "drive.js", generation, box.binary])
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {
        "version": version,
        "tools": ["run", "check", "ps", "stop", "run_code", "read_file", "write_file", "list_directory"],
        "echoes": ["1\n", "2\n", "3\n"],
        "note": "héllo",
        "cancelled": True,
        "added": ["tool_t"],
        "declared": "hi\n",
        "unknown": -32602,
        "errors": [],
    }
    [cancelled] = box.json("audit", "--search", "touch never")
    assert cancelled["outcome"] == "interrupted"
