"""Declaring and running tools in a Box."""

import json

PYTHON = "/usr/bin/python3"
READS = {"capability": "filesystem.read_only", "validation": "is_file"}
WRITES = {"capability": "filesystem.read_write", "validation": "is_path"}


def write_manifest(box, command, **keys):
    return box.write("tools/t.yaml", json.dumps({"name": "t", "command": command, **keys}))


def admit(box, manifest, name="t"):
    for arguments in (["add", manifest], ["approve", name]):
        result = box.bailiff("tool", *arguments)
        assert result.returncode == 0, result


def verified(box, command, config="", **keys):
    """Declares the tool `t`, which then runs unasked."""
    box.configure(f"trial_runs: 0\n{config}")
    admit(box, write_manifest(box, command, **keys))


def flags(parameters):
    return [word for parameter in parameters for word in ("-p", parameter)]


def run(box, *parameters, name="t", **options):
    return box.bailiff("tool", "run", name, "--wait", "0", *flags(parameters), **options)


def run_approved(box, *parameters, name="t", meanwhile=None):
    """Returns the question that the run asked, and its result."""
    child = box.start("tool", "run", name, *flags(parameters))
    [question] = box.pending()
    if meanwhile:
        meanwhile()
    assert box.bailiff("approve", question["id"], "--confirm").returncode == 0
    return question, box.finish(child)


def standing(box):
    [tool] = box.json("tool", "list")
    return tool["stage"], tool["successes"]
