"""The namespaces that `linux` makes ahead of a decision: used, dropped, or done without."""

import os
import platform
import subprocess

import pytest
from processes import report, use

KINDS = ["user", "mnt", "pid", "ipc", "uts", "net"]
NAMESPACES = [f"/proc/self/ns/{kind}" for kind in KINDS]


def children(process):
    found = subprocess.run(["pgrep", "--parent", str(process.pid)], capture_output=True)
    return found.stdout.split()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"), reason="has no head start")
@pytest.mark.parametrize("refused", [False, True])
def test_every_namespace_is_new_with_or_without_it(each_box, refused):
    use(each_box, "linux")
    log = each_box.path("calls")
    strace = ["strace", "-f", "-o", str(log), "-e", "trace=unshare"]
    if refused:
        strace += ["-e", "inject=unshare:error=EPERM"]
    result = report(each_box, "--", "readlink", *NAMESPACES, wrapper=strace)
    inside = result["stdout"].split()
    assert [name.split(":")[0] for name in inside] == KINDS
    assert not set(inside) & {os.readlink(path) for path in NAMESPACES}
    assert "CLONE_NEWNET" in log.read_text()
    assert ("INJECTED" in log.read_text()) == refused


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
def test_only_the_keeper_is_left_once_the_command_runs(box, config):
    box.configure(config)
    child = box.start("run", "--", "cat", stdin=subprocess.PIPE)
    os.write(child.stdin.fileno(), b"!")
    assert os.read(child.stdout.fileno(), 1) == b"!"
    assert len(children(child)) == 1
    assert box.finish(child).returncode == 0
