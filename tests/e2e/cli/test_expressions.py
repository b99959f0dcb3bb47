"""`bailiff eval`, and the conditions of rules."""

import json

import pytest

EVERY_KEY = """
autonomy: ask
backend: auto
fallback: deny
trial_runs: 3
runtimes: []
paths: {allow: [], deny: [], max_file_size: 10MB}
network: {allow: [], hosts: {}}
environment: {allow: []}
always_sandbox: []
never_sandbox: []
rules:
  - {prefix: [make], action: sandbox}
  - {glob: "npm install*", action: sandbox, net: [packages.example.test]}
  - {regex: "^terraform (apply|destroy)", action: deny, priority: 10, message: Use the pipeline}
  - {prefix: [git, push], action: deny, when: "argv.indexOf('main') >= 0"}
"""


def rule(program, action, when, **more):
    return {"prefix": program, "action": action, "when": when, **more}


def configure(box, *rules):
    box.configure(json.dumps({"rules": rules}))


def decisions(box, *lines):
    return [box.check(line)["decision"] for line in lines]


def test_eval_prints_json(each_box):
    context = '{"n": 0.1, "s": "é😀"}'
    done = each_box.bailiff("eval", "{n: n, s: s + '😀', u: undefined}", "--context", context)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == '{"n":0.1,"s":"\\u00E9\\uD83D\\uDE00\\uD83D\\uDE00"}\n'


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["throw new Error('a\\nb')"], 1, "Error: a\\nb"),
        (["while (true) {}"], 1, "time limit"),
        (["require('fs')"], 1, "ReferenceError"),
        (["1", "--context", "{"], 2, "not JSON"),
        (["1", "--context", "[]"], 2, "a JSON object"),
        ([], 2, "EXPR"),
    ],
)
def test_eval_fails_in_one_line(box, arguments, status, cause):
    done = box.bailiff("eval", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert cause in done.stderr


def test_overflowing_a_small_stack_is_an_error(box):
    line = "ulimit -s 256; bailiff eval '(function f() { return [1].map(f) })()'"
    done = box.execute(["bash", "-c", line])
    assert done.returncode == 1
    assert "recursed too deeply" in done.stderr


def test_a_config_with_every_key(box):
    box.configure(EVERY_KEY)
    pushes = ["git push origin main", "git -C . push origin main", "b=main; env git push x $b"]
    assert decisions(box, *pushes) == ["deny"] * 3
    assert decisions(box, "git push origin topic", "make") == ["ask", "allow"]


def test_a_condition_decides_what_runs(each_box):
    configure(each_box, rule("touch", "sandbox", "argv[1].endsWith('.ok')"))
    assert each_box.bailiff("run", "--wait", "0", "--", "touch", "a.ok").returncode == 0
    assert each_box.bailiff("run", "--wait", "0", "--", "touch", "a.no").returncode == 126
    assert [each_box.path(name).exists() for name in ("a.ok", "a.no")] == [True, False]


def test_what_a_condition_sees(box):
    box.mkdir("sub")
    configure(box, rule("ls", "deny", "cwd.endsWith('/sub') && risk == 'safe' && session == 's1'"))
    assert box.check("cd sub && ls", "--session", "s1")["decision"] == "deny"
    assert box.check("cd sub && ls", "--session", "s2")["decision"] == "allow"
    assert box.check("ls", "--session", "s1")["decision"] == "allow"
    assert box.check('cd "$(cat f)" && ls', "--session", "s1")["decision"] == "ask"


@pytest.mark.parametrize("action", ["allow", "sandbox", "ask", "escalate", "deny"])
def test_a_throwing_condition_fails_closed(box, action):
    permits = action in ("allow", "sandbox")
    configure(box, rule("touch" if permits else "ls", action, "nothing.here"))
    verdict = box.check("touch a" if permits else "ls")
    assert verdict["decision"] == ("ask" if permits else action)
    assert "could not be judged: the expression threw ReferenceError" in verdict["explanation"]
    assert decisions(box, "pwd") == ["allow"]


def test_a_failure_never_displaces_a_stricter_rule(box):
    configure(box, rule("ls", "ask", "(", priority=9), {"prefix": "ls", "action": "deny"})
    assert decisions(box, "ls") == ["deny"]


def test_loops_are_bounded_for_the_whole_line(box):
    configure(box, rule("echo", "ask", "for (;;) {}"), rule("ls", "deny", "false"))
    verdict = box.check("; ".join(f"echo {n}" for n in range(100)) + "; ls")
    assert verdict["decision"] == "deny"
    assert "took too long" in verdict["explanation"]


def test_equal_questions_count_once(box):
    configure(box, rule("echo", "deny", "argv[1] == 'no'"))
    assert decisions(box, "echo yes; " * 500) == ["allow"]
    assert decisions(box, "; ".join(f"echo {n}" for n in range(500))) == ["deny"]


def test_computed_words_fail_closed(box):
    configure(
        box,
        rule("echo", "deny", "argv.includes('no')"),
        rule("touch", "allow", "!argv.includes('no')"),
        rule("git", "deny", "argv.includes('no')"),
    )
    assert decisions(box, "echo yes '$x'", "touch yes", "git log") == ["allow"] * 3
    computed = ["echo $(cat f)", "echo n*", "cat f | xargs echo", "touch n*"]
    for line in [*computed, "git --namespace $(cat f) log"]:
        verdict = box.check(line)
        assert verdict["decision"] == "ask", line
        assert "known only when it runs" in verdict["explanation"], line
    assert decisions(box, "echo no $(cat f)") == ["deny"]


def test_a_workspaces_conditions_only_tighten(each_box):
    rules = [rule("ls", "deny", "argv.length > 1"), rule("touch", "allow", "true")]
    each_box.write(".bailiff.yaml", json.dumps({"rules": rules}))
    assert decisions(each_box, "ls", "ls -l", "touch a") == ["allow", "deny", "ask"]


def test_adding_and_listing(box):
    for when in ("argv[1] == 'a'", "argv[1] == 'b'", "argv[1] == 'a'"):
        assert box.bailiff("rules", "add", "deny", "--when", when, "ls").returncode == 0
    listed = box.bailiff("rules", "list", "--json").stdout.splitlines()
    assert [json.loads(row)["when"] for row in listed] == ["argv[1] == 'a'", "argv[1] == 'b'"]
    assert "deny prefix ls, when argv[1] == 'b'" in box.bailiff("rules", "list").stdout
    assert decisions(box, "ls a", "ls b", "ls c") == ["deny", "deny", "allow"]
    assert box.bailiff("rules", "add", "allow", "--when", " ", "touch").returncode == 2


@pytest.mark.parametrize("when", ["", "''", "!argv.length", "! argv.length"])
def test_a_condition_that_yaml_would_swallow_is_refused(box, when):
    box.configure(f"rules:\n  - prefix: touch\n    action: allow\n    when: {when}\n")
    done = box.bailiff("check", "-c", "touch a")
    assert done.returncode == 2
    assert "config.yaml:4" in done.stderr
