"""Manifests, the resolver and trust."""

import os
import sqlite3
import time

import pytest
from declared import (
    PYTHON,
    READS,
    WRITES,
    admit,
    run,
    run_approved,
    standing,
    verified,
    write_manifest,
)

CAT = {"command": ["cat", "{{input}}"], "parameter_bindings": {"input": READS}}
ECHO = ["printf", "[%s]"]


def test_a_tool_earns_trust_by_succeeding(box):
    box.write("a", "needle\n")
    manifest = write_manifest(
        box, ["grep", "{{x}}", "{{f}}"], parameters=["x"], parameter_bindings={"f": READS}
    )
    assert box.bailiff("tool", "add", manifest).returncode == 0
    refused = run(box, "x=needle", "f=a")
    assert refused.returncode == 126 and "draft" in refused.stderr
    assert [(r["tool"], r["reasons"]) for r in box.json("audit")] == [("t", ["draft"])]
    assert "grep" in box.bailiff("tool", "approve", "t").stdout

    assert run_approved(box, "x=absent", "f=a")[1].returncode == 1
    for successes in range(3):
        assert standing(box) == ("trial", successes)
        question, result = run_approved(box, "x=needle", "f=a")
        assert question["reasons"] == ["first_execution"]
        assert question["diff"] == [{"op": "+", "kind": "read", "value": str(box.path("a"))}]
        assert result.stdout == "needle\n"
    assert standing(box) == ("verified", 3)
    result = run(box, "x=needle", "f=a")
    assert (result.returncode, result.stdout, result.stderr) == (0, "needle\n", "")
    assert box.bailiff("tool", "add", manifest).returncode == 0
    assert standing(box) == ("verified", 4)
    assert box.bailiff("tool", "revoke", "t").returncode == 0
    assert standing(box) == ("draft", 0)
    assert box.bailiff("audit", "verify").returncode == 0


def test_a_trial_run_is_answered_once_only(box):
    admit(box, write_manifest(box, ["true"]))
    box.start("tool", "run", "t")
    assert box.bailiff("approve", box.pending()[0]["id"], "--scope", "permanent").returncode != 0
    assert box.json("grants") == []


def test_concurrent_successes_all_count(box):
    verified(box, ["true"])
    children = [box.start("tool", "run", "t") for _ in range(8)]
    assert [box.finish(child).returncode for child in children] == [0] * 8
    assert standing(box) == ("verified", 8)


@pytest.mark.parametrize(
    ("parameter", "reason", "requested"),
    [
        ("input=data-old/a", "path_out_of_scope", "project/data-old/a"),
        ("input=data/link", "path_out_of_scope", "project/data-old/a"),
        ("input=data/../data-old/a", "path_out_of_scope", "project/data-old/a"),
        ("input=~/.ssh/key", "sensitive_directory", ".ssh/key"),
        ("input=data/.env", "sensitive_directory", "data/.env"),
        ("other=1", "undeclared_binding", "other"),
    ],
)
def test_going_beyond_the_declaration_demotes(box, parameter, reason, requested):
    for name in ("data-old/a", "~/.ssh/key", "data/.env"):
        box.write(name, "secret")
    box.path("data/link").symlink_to("../data-old/a")
    verified(box, **CAT, scope=["${WORKSPACE}/data"])
    result = run(box, parameter)
    assert (result.returncode, result.stdout) == (126, "") and reason in result.stderr
    assert box.json("audit")[-1]["reasons"] == [reason]
    assert standing(box) == ("draft", 0)
    shown = box.bailiff("tool", "show", "t").stdout
    assert requested in shown and f"{box.path('data')}\n" in shown


@pytest.mark.parametrize(
    ("parameters", "status", "message"),
    [
        ([], 125, "input is missing"),
        (["input=a", "input=a"], 125, "takes one value"),
        (["input=tools"], 125, "is not a file"),
        (["input=absent"], 125, "No such file"),
        (["input"], 125, "KEY=VALUE"),
        (["input=tools/../a"], 126, "'..'"),
    ],
)
def test_a_mistake_does_not_demote(box, parameters, status, message):
    box.write("a")
    verified(box, **CAT)
    result = run(box, *parameters)
    assert result.returncode == status and message in result.stderr
    assert standing(box) == ("verified", 0)


@pytest.mark.parametrize("changed", ["manifest", "script", "program", "preset"])
def test_a_change_demotes(box, changed):
    program = box.write("tools/go", '#!/bin/sh\n. "$1"\n', mode=0o755)
    script = box.write("tools/s.sh", "echo one\n")
    preset = box.write(box.state / "presets.yaml", "mine: {max_memory_mb: 64}\n", mode=0o600)
    verified(box, ["./go", "s.sh"], base_preset="mine", overrides={"read": [str(script)]})
    assert run(box).stdout == "one\n"
    files = {"manifest": box.path("tools/t.yaml"), "script": script, "program": program}
    if changed == "preset":
        preset.write_text("mine: {max_memory_mb: 32, network: all}\n")
    else:
        files[changed].write_text(files[changed].read_text() + "\n")
    result = run(box)
    assert result.returncode == 126 and f"tool_changed: its {changed} changed" in result.stderr
    [tool] = box.json("tool", "list")
    first = {"preset": "net"}.get(changed, changed)
    assert (tool["stage"], tool["diff"][0]["op"], tool["diff"][0]["kind"]) == ("draft", "+", first)


def test_a_change_while_the_run_waits_refuses_it(box):
    script = box.write("tools/s.sh", "echo one\n")
    admit(box, write_manifest(box, ["sh", "s.sh"]))
    _, result = run_approved(box, meanwhile=lambda: script.write_text("echo two\n"))
    assert (result.returncode, result.stdout) == (126, "")
    assert box.json("audit")[-1]["outcome"] == "denied"
    assert box.bailiff("audit", "verify").returncode == 0


def test_rows_cannot_be_forged_or_replayed(box):
    verified(box, ["true"])
    database = sqlite3.connect(box.state / "bailiff.db", isolation_level=None)
    approved = database.execute("SELECT * FROM tools").fetchone()
    assert box.bailiff("tool", "revoke", "t").returncode == 0
    database.execute("REPLACE INTO tools VALUES (?, ?, ?, ?)", approved)
    assert standing(box) == ("draft", 0)
    database.execute("UPDATE tools SET approval = 99")
    database.close()
    assert box.json("tool", "list") == []
    assert run(box).returncode == 125


def test_a_value_stays_one_argument(box):
    box.write("-a b")
    box.write("c")
    verified(
        box,
        [*ECHO, "{{x}}", "--x={{x}}", "{{files}}", "{{ files.length + 1 }}", "--", "{{y}}"],
        parameters=["x", "y"],
        parameter_bindings={"files": {**READS, "mapping": "each_element"}},
    )
    value = "$(id); {{y}} ${WORKSPACE} *"
    result = run(box, f"x={value}", "y=-n", "files=-a b", "files=c")
    words = [value, f"--x={value}", box.path("-a b"), box.path("c"), 3, "--", "-n"]
    assert result.stdout == "".join(f"[{word}]" for word in words)
    result = run(box, "x=--help", "y=1", "files=c")
    assert result.returncode == 125 and "option" in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["{{x}}"],
        ["sh", "-c", "echo {{x}}"],
        ["bash", "-o", "pipefail", "-ec", "--", "{{x}}"],
        [PYTHON, "-W", "ignore", "-c", "print({{x}})"],
        [PYTHON, "-cprint({{x}})"],
        ["perl", "-e", "1", "-e", "{{x}}"],
        ["env", "A=1", "{{x}}"],
        ["timeout", "-s", "KILL", "5", "sh", "-c", "{{x}}"],
        ["sed", "s/a/{{x}}/"],
        ["awk", "-F", ",", "{{x}}"],
    ],
)
def test_a_value_is_never_code(box, command):
    result = box.bailiff("tool", "add", write_manifest(box, command, parameters=["x"]))
    assert result.returncode == 1 and "run as code" in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", 'echo "$1"', "sh", "{{x}}"],
        [PYTHON, "-c", "import sys; print(sys.argv[1])", "{{x}}"],
        ["awk", "-v", "x={{x}}", "BEGIN { print x }"],
    ],
)
def test_a_value_may_follow_code(box, command):
    verified(box, command, parameters=["x"])
    assert run(box, "x=a;b").stdout == "a;b\n"


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("overides: {}", ":3: unknown key 'overides'; did you mean 'overrides'?"),
        ("base_preset: file_procesor", "did you mean file_processor?"),
        ("base_preset: file_processor\noverrides: {network: all}", ":4: network: the preset"),
        ("base_preset: web_scraper\noverrides: {read: [/srv]}", "'filesystem' immutable"),
        (
            "base_preset: web_scraper\nparameter_bindings: {f: {capability: filesystem.read_only}}",
            "'filesystem' immutable",
        ),
        ("overrides: {max_memory_mb: lots}", ":3: max_memory_mb: expected"),
        ("overrides: {read: [~/.config/bailiff]}", "Bailiff's own"),
        ("parameter_bindings: {f: {mapping: single}}", ":3: the key 'capability' is missing"),
    ],
)
def test_a_bad_manifest_changes_nothing(box, rest, message):
    verified(box, ["true"])
    bad = box.write("bad.yaml", f"name: t\ncommand: [echo]\n{rest}\n")
    result = box.bailiff("tool", "add", bad)
    assert result.returncode == 1 and str(bad) in result.stderr and message in result.stderr
    assert run(box).returncode == 0


def test_a_built_in_preset_cannot_be_redefined(box):
    box.configure("")
    box.write(box.state / "presets/a.yaml", "file_processor: {network: all}\n", mode=0o600)
    result = box.bailiff("tool", "add", write_manifest(box, ["true"], base_preset="file_processor"))
    assert result.returncode == 1 and "cannot be redefined" in result.stderr


@pytest.mark.parametrize(
    ("config", "overrides", "decision", "reason"),
    [
        ("rules: [{prefix: [echo], action: deny}]", {}, "deny", "rule"),
        ("rules: [{prefix: [echo], action: ask}]", {}, "ask", "rule"),
        ("autonomy: deny", {}, "deny", "rule"),
        ("backend: local", {}, "ask", "unenforced"),
        ("backend: local", {"network": "all"}, "escalate", "network unenforced"),
        ("", {"read": ["~/.ssh"]}, "escalate", "path_sensitive"),
        ("", {"write": [".claude"]}, "ask", "capability"),
    ],
)
def test_policy_still_applies_to_a_verified_tool(box, config, overrides, decision, reason):
    verified(box, ["echo", "ran"], config, overrides=overrides)
    result = run(box)
    assert (result.returncode, result.stdout) == (126, "")
    record = box.json("audit")[-1]
    assert (record["decision"], record["reasons"]) == (decision, reason.split())


def test_a_protected_name_cannot_be_bound(box):
    box.shell("git init -q")
    verified(box, ["touch", "{{out}}"], parameter_bindings={"out": WRITES})
    assert "sensitive_directory" in run(box, "out=.git/hooks/pre-commit").stderr
    assert not box.path(".git/hooks/pre-commit").exists()


def test_a_link_in_the_workspace_does_not_widen_a_declaration(box):
    box.write(box.outside / "a", "secret")
    box.path("data").symlink_to(box.outside)
    verified(box, ["ls", "${PROJECT_ROOT}/data"], base_preset="data_transformer")
    assert run(box).returncode == 126
    assert box.json("audit")[-1]["reasons"] == ["path_out_of_scope"]
    verified(box, **CAT, scope=["${WORKSPACE}/data"])
    assert "path_out_of_scope" in run(box, "input=data/a").stderr


def test_blocked_commands_and_denied_paths_stay_closed(box):
    verified(box, ["bailiff", "{{verb}}", "1"], parameters=["verb"])
    assert run(box, "verb=approve").returncode == 126
    assert box.json("audit")[-1]["reasons"] == ["blocked"]
    box.write("private/a", "secret")
    verified(box, **CAT, config="paths: {deny: [private]}")
    assert "sensitive_directory" in run(box, "input=private/a").stderr


def test_setting_a_scripts_time_back_hides_no_change(box):
    script = box.write("tools/s.sh", "echo one\n")
    time.sleep(3.1)  # only then are a file's times relied on
    verified(box, ["sh", "s.sh"])
    before = script.stat()
    script.write_text("echo two\n")
    os.utime(script, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(3.1)
    assert "tool_changed" in run(box).stderr


def test_a_failing_expression_runs_nothing(box):
    verified(box, ["echo", "{{ x.missing.field }}"], parameters=["x"])
    result = run(box, "x=1")
    assert (result.returncode, result.stdout) == (125, "") and "x.missing" in result.stderr
