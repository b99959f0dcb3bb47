"""Lines that are too long, too deep or hostile. Only harmless ones are ever given to `run`."""

import json
import resource
import subprocess

import pytest
from shapes import MIB, SHAPES, repeated

TOO_DEEP = "nested deeper than 100 levels"


def guard():
    """Far above what is needed: these catch a blow-up, and measure nothing."""
    resource.setrlimit(resource.RLIMIT_AS, (3072 * MIB, 3072 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def batch(box, *lines):
    rows = "".join(json.dumps({"command": line}) + "\n" for line in lines)
    result = box.bailiff("check", "--batch", input=rows, preexec_fn=guard)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(answers) == len(lines), (result.returncode, result.stderr)
    return answers


def assert_refused(answer, why):
    assert (answer["decision"], answer["reasons"]) == ("deny", ["blocked"])
    assert answer["risk"] != "safe"
    assert why in (answer.get("error") or answer["explanation"])


def around(opener, closer="", core="true", before=""):
    return lambda depth: before + opener * depth + core + closer * depth


def documents(depth):
    line = "true"
    for level in range(depth):
        line = f"bash <<'E{level}'\n{line}\nE{level}"
    return line


NESTINGS = {
    "subshell": around("( ", " )"),
    "group": around("{ ", "; }"),
    "if": around("if true; then ", "; fi"),
    "while": around("while false; do ", "; done"),
    "for": around("for x in a; do ", "; done"),
    "case": around("case a in a) ", ";; esac"),
    "function": around("f() { ", "; }"),
    "substitution": around("echo $(", ")"),
    "quoted substitution": around('echo "$(', ')"'),
    "process substitution": around("cat <(", ")"),
    "parameter": around("${x:-", "}", before="echo "),
    "arithmetic": around("$((", "))", "1", before="echo "),
    "condition": lambda depth: "[[ " + around("( ", " )")(depth - 1) + " ]]",
    "eval": around("eval "),
    "env": around("env "),
    "timeout": around("timeout 9 "),
    "xargs": around("xargs "),
    "shell's input": documents,
    "wrappers, then bash -c": lambda depth: (
        "nice " * 50 + "bash -c '" + around("( ", " )")(depth - 51) + "'"
    ),
}


@pytest.mark.parametrize("name", NESTINGS)
def test_nesting_is_analysed_up_to_the_limit_and_refused_beyond(box, name):
    within, beyond, far = batch(box, *map(NESTINGS[name], (100, 101, 5000)))
    assert within["parsed"] and within["decision"] != "deny", within["explanation"]
    assert_refused(beyond, TOO_DEEP)
    assert far["decision"] == "deny"
    assert_refused(box.check(NESTINGS[name](101)), TOO_DEEP)


def test_a_blocked_command_is_found_at_the_deepest_level(box):
    for answer in batch(box, around("( ", " )", "sudo id")(99), around("env ", "", "sudo id")(99)):
        assert (answer["risk"], answer["decision"]) == ("dangerous", "deny")


@pytest.mark.parametrize("name", ["subshell", "env"])
def test_run_refuses_deep_nesting(box, name):
    assert box.bailiff("run", "--wait", "0", "-c", NESTINGS[name](100)).returncode == 0
    result = box.bailiff("run", "--wait", "0", "-c", NESTINGS[name](101))
    assert result.returncode == 126
    assert TOO_DEEP in result.stderr


def test_a_batch_refuses_a_long_line_and_goes_on(box):
    echo = repeated("a", "echo ")
    within, beyond, far, after = batch(box, echo(MIB), echo(MIB + 1), "a" * 9 * MIB, "ls")
    assert within["risk"] == after["risk"] == "safe"
    assert_refused(beyond, "1 MiB")
    assert_refused(far, "1 MiB")


def test_check_refuses_a_long_argv(box):
    words = ["a" * 100_000] * 11  # the kernel limits each one to 128 KiB
    result = box.bailiff("check", "--json", "--", "echo", *words)
    assert_refused(json.loads(result.stdout), "1 MiB")


def test_a_long_script_is_analysed_whole(box):
    (answer,) = batch(box, repeated("grep -n 'step @' notes/chapter-@.txt\n")(MIB))
    assert (answer["risk"], answer["decision"]) == ("safe", "allow")
    assert len(answer["parts"]) == answer["command"].count("\n")


def test_the_longest_list_is_analysed(box):
    (answer,) = batch(box, SHAPES["safe list"](MIB))
    assert (answer["parsed"], answer["decision"]) == (True, "allow")


def test_work_that_multiplies_is_refused(box):
    absurd, after = batch(box, SHAPES["cds"](MIB // 16), "ls")
    assert_refused(absurd, "too many commands")
    assert after["decision"] == "allow"


@pytest.mark.parametrize("name", SHAPES)
def test_no_padding_hides_a_blocked_command(box, name):
    blocked = "\nsudo id"
    lines = [SHAPES[name](size - len(blocked)) + blocked for size in (2048, MIB // 8)]
    small, large = batch(box, *lines)
    assert (small["risk"], small["decision"]) == ("dangerous", "deny")
    assert large["decision"] == "deny"


def test_every_character_survives_the_answer(box):
    lines = [f"echo 'a{chr(code)}b'" for code in [*range(1, 256), 0x202E, 0x1F600]]
    rows = "".join(json.dumps({"command": line}) + "\n" for line in lines)
    output = box.bailiff("check", "--batch", input=rows).stdout
    assert output.isascii()
    assert [json.loads(row)["command"] for row in output.split("\n")[:-1]] == lines


def test_an_open_batch_sees_grants_come_and_go(box):
    child = box.start("check", "--batch", stdin=subprocess.PIPE)

    def decision():
        print(json.dumps({"command": "touch made"}), file=child.stdin, flush=True)
        return json.loads(child.stdout.readline())["decision"]

    assert decision() == "ask"
    assert box.run("touch made", scope="permanent").returncode == 0
    assert decision() == "allow"
    assert box.bailiff("grants", "revoke", box.json("grants")[0]["id"]).returncode == 0
    assert decision() == "ask"


def test_run_refuses_and_records_a_line_with_too_many_paths(box):
    line = "cd " + "a/" * 1900 + " && cat" + " a" * 50000
    result = box.bailiff("run", "--wait", "0", "-c", line)
    assert result.returncode == 126
    assert "too many commands" in result.stderr
    assert [row["outcome"] for row in box.json("audit")] == ["denied"]
