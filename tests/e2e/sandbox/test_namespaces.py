"""The namespaces that `linux` makes, and the processes that it leaves beside a run."""

import os
import subprocess

import pytest
from processes import report, use

KINDS = ["user", "mnt", "pid", "ipc", "uts", "net"]
NAMESPACES = [f"/proc/self/ns/{kind}" for kind in KINDS]


def children(process):
    found = subprocess.run(["pgrep", "--parent", str(process.pid)], capture_output=True)
    return found.stdout.split()


def test_every_namespace_is_new(each_box):
    use(each_box, "linux")
    result = report(each_box, "--", "readlink", *NAMESPACES)
    inside = result["stdout"].split()
    assert [name.split(":")[0] for name in inside] == KINDS
    assert not set(inside) & {os.readlink(path) for path in NAMESPACES}


def test_a_waiting_request_keeps_no_process(box):
    child = box.start("run", "-c", "touch made")
    [request] = box.pending()
    assert children(child) == []
    assert box.bailiff("approve", request["id"]).returncode == 0
    assert box.finish(child).returncode == 0
    assert box.path("made").exists()


@pytest.mark.parametrize(
    "config", ["", "rules: [{prefix: [cat], action: sandbox, backend: landlock}]"]
)
def test_only_the_init_process_is_left_once_the_command_runs(box, config):
    box.configure(config)
    child = box.start("run", "--", "cat", stdin=subprocess.PIPE)
    os.write(child.stdin.fileno(), b"!")
    assert os.read(child.stdout.fileno(), 1) == b"!"
    assert len(children(child)) == 1
    assert box.finish(child).returncode == 0
