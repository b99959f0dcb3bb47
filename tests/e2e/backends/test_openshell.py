"""What is particular to `openshell`. See also test_conformance.py and test_transfer.py."""

import json

import pytest
from box import eventually
from openshell_box import remote, script, use

POLICY = """\
version: 1
filesystem_policy:
  include_workdir: true
  read_only: [/usr, /bin, /lib, /etc, /proc, /dev/urandom]
  read_write: [/tmp, /dev/null]
landlock:
  compatibility: hard_requirement
process:
  run_as_user: sandbox
  run_as_group: sandbox
"""
GRANTED = """\
network_policies:
  granted:
    binaries:
      - {path: "/**"}
    endpoints:
      - {host: "**.cdn.example.test", port: 80}
      - {host: "**.cdn.example.test", port: 443}
      - {host: "api.example.test", port: 8443}
"""


def profile(box, *hosts):
    return box.bailiff("backend", "profile", "openshell", *(f"--net={host}" for host in hosts))


def sandboxes(gateway):
    return list(gateway.glob("sandboxes/*"))


def test_the_policy(box):
    assert profile(box).stdout == POLICY + "network_policies: {}\n"
    assert profile(box, "*.cdn.example.test", "API.example.test:8443").stdout == POLICY + GRANTED


@pytest.mark.parametrize("host", ["all", "*.test", "localhost:80", 'a", port: 1}\n#.test'])
def test_hosts_that_a_policy_cannot_name(box, host):
    result = profile(box, host)
    assert result.returncode != 0 and result.stdout == "" and result.stderr, result


def test_unavailable_says_what_to_do(box):
    use(box, {"client": "no-such-openshell"})
    result = box.run("true")
    assert result.returncode == 125 and "install NVIDIA's OpenShell" in result.stderr, result
    (remote(box) / "fail-list").touch()
    assert "no gateway answers" in box.run("true").stderr


def test_words_and_variables_stay_out_of_the_arguments(box):
    gateway = remote(box)
    use(box, {"client": str(gateway / "openshell"), "gateway": "lab", "image": "python"})
    box.write("count", '#!/bin/sh\necho "$# ${#1} $TOKEN"\n', mode=0o755)
    words = ["x" * 40000, *["y"] * 1100]
    flags = ["--env", "TOKEN", "--memory", "300"]
    child = box.start("run", *flags, "--", "./count", *words, env={"TOKEN": "hunter2\nmore"})
    box.approve_if_asked(child)
    assert box.finish(child).stdout == "1101 40000 hunter2\nmore\n"
    log = (gateway / "calls").read_text()
    calls = [json.loads(line) for line in log.splitlines()]
    assert "hunter2" not in log and all(call[:2] == ["-g", "lab"] for call in calls)
    [create] = [" ".join(call) for call in calls if call[3] == "create"]
    assert "--from python" in create and "--memory 300Mi" in create


@pytest.mark.parametrize("verb", ["create", "upload", "download"])
def test_a_failed_step_leaves_no_sandbox(box, verb):
    gateway = remote(box)
    (gateway / f"fail-{verb}").touch()
    result = script(box, "echo >made")
    assert result.returncode == 125 and f"the gateway refused {verb}" in result.stderr, result
    assert not sandboxes(gateway) and not list(box.state.glob("openshell/*"))
    assert not box.path("made").exists()


def test_prune_deletes_what_a_run_could_not(box):
    gateway = remote(box)
    (gateway / "fail-delete").touch()
    result = box.run("true")
    assert result.returncode == 0 and "cannot delete the sandbox" in result.stderr, result
    [left] = sandboxes(gateway)
    (gateway / "fail-delete").unlink()
    assert left.name in box.bailiff("backend", "prune", "openshell").stdout
    assert not sandboxes(gateway)


def test_a_sandbox_lasts_as_long_as_its_run(box):
    gateway = remote(box)
    child = box.start("run", "-c", "echo ready; sleep 60")
    assert child.stdout.readline() == "ready\n"
    assert box.bailiff("backend", "prune", "openshell").returncode == 0
    assert sandboxes(gateway)
    child.kill()
    eventually(lambda: not sandboxes(gateway), "the sandbox to be deleted")


def test_a_mirror_reaches_neither_the_workspace_nor_the_store(box):
    use(box, {"mode": "mirror"})
    real = box.write("file", "real\n")
    attempts = f"cat {real} || :; ls {box.state}/bailiff.db || :; ls ../../outgoing.tar || :"
    result = script(box, f"echo copy >file; cat file; {attempts}")
    assert result.stdout == "copy\n", result
    assert real.read_text() == "copy\n"
    assert "bailiff.db" in box.shell(attempts)


def test_only_a_mirror_keeps_the_changes_of_a_stopped_command(box):
    def stopped():
        child = box.start("run", "-c", "echo >made; echo ready; sleep 60")
        assert child.stdout.readline() == "ready\n"
        child.terminate()
        return box.finish(child)

    remote(box)
    assert "its changes were not brought back" in stopped().stderr
    assert not box.path("made").exists()
    use(box, {"mode": "mirror"})
    stopped()
    assert box.path("made").exists()
