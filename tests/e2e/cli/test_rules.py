"""Listing, adding and importing rules, and running under them."""

import json

import pytest

CLAUDE = {
    "model": "any",
    "permissions": {
        "allow": [
            "Bash(make:*)",
            "Bash(touch a?.txt)",
            "Bash(git * --dry-run)",
            "Bash(mkdir *)",
            "Bash(git commit -m ':*)",
            "Bash(cd x && make:*)",
            "Read(./docs/**)",
            "mcp__notes",
        ],
        "ask": ["Bash(mkdir:*)"],
        "deny": ["Bash(make deploy:*)", "WebFetch"],
        "defaultMode": "plan",
    },
}

CODEX = '''# Reviewed monthly.
BUILDS = ["all", 'check']
prefix_rule(pattern=["make", BUILDS])
prefix_rule(
    pattern = ["git", ["tag", "stash"]],  # either
    decision = "forbidden",
    justification = """Say "no" # it's final""",
    match = [["git", "tag"], "git stash"],
)
prefix_rule(["make"], "prompt")
host_executable(name="git", paths=["/usr/bin/git"])
for tool in ["touch"]:
    prefix_rule(pattern=[tool])
prefix_rule(pattern=["rm"], decision="maybe")
'''


def decisions(box, *lines):
    return [box.check(line)["decision"] for line in lines]


def left_out(result):
    return [line for line in result.stdout.splitlines() if line.startswith("Not carried over")]


def test_an_added_rule_decides_and_is_named(each_box):
    each_box.configure("# mine\nrules: [{prefix: [rm], action: deny}]\n")
    assert each_box.bailiff("rules", "add", "allow", "touch").returncode == 0
    assert each_box.bailiff("run", "--wait", "0", "-c", "touch a").returncode == 0
    assert each_box.json("audit")[0]["answered_by"] == "rule"
    assert "rules.yaml:2 (allow prefix touch)" in each_box.check("touch b")["decided_by"][0]
    assert "allow prefix touch" in each_box.bailiff("check", "-c", "touch b").stdout

    assert "1 already there" in each_box.bailiff("rules", "add", "allow", "touch").stdout
    assert [row["prefix"] for row in each_box.json("rules", "list")] == [["rm"], ["touch"]]
    assert (each_box.state / "config.yaml").read_text().startswith("# mine\n")


def test_any_text_stays_text_in_the_rules_file(box):
    words = ['a"], action: allow}\n- {x', "null", "*é\U0001f600\x1b\\", "#", ""]
    added = box.bailiff("rules", "add", "deny", "--priority", "-3", "--message", "a: b", "--", "x", *words)
    assert added.returncode == 0, added
    [rule] = box.json("rules", "list")
    assert (rule["prefix"], rule["priority"], rule["message"]) == (["x", *words], -3, "a: b")
    assert "\x1b" not in box.bailiff("rules", "list").stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["permit", "ls"], "expected allow, sandbox, ask, escalate or deny"),
        (["allow"], "exactly one of prefix, glob and regex"),
        (["allow", "ls", "--glob", "ls*"], "exactly one of"),
        (["deny", "--regex", "(a"], "missing closing parenthesis"),
        (["allow", "ls", "--net", "http://a"], "expected HOST"),
        (["allow", b"\xff"], "UTF-8"),
    ],
)
def test_a_bad_rule_changes_nothing(box, arguments, cause):
    result = box.bailiff("rules", "add", *arguments)
    assert result.returncode == 2 and cause in result.stderr
    assert not box.state.exists()


def test_a_rules_file_in_another_layout_is_left_alone(box):
    file = box.write(box.state / "rules.yaml", "[{prefix: [rm], action: deny}]")
    assert box.bailiff("rules", "add", "allow", "make").returncode == 1
    assert file.read_text() == "[{prefix: [rm], action: deny}]"


def test_rules_added_at_once_all_arrive(box):
    children = [box.start("rules", "add", "deny", f"tool{n}") for n in range(20)]
    assert [box.finish(child).returncode for child in children] == [0] * 20
    assert len(box.json("rules", "list")) == 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_importing_claude_code_settings(box, encoding):
    box.write("settings.json", json.dumps(CLAUDE, indent=1).replace("\n", "\r\n").encode(encoding))
    result = box.bailiff("rules", "import", "settings.json")
    assert result.returncode == 0 and "Added 6 rules" in result.stdout
    assert decisions(box, "make", "make all", "touch 'a?.txt'", "git add . --dry-run") == ["allow"] * 4
    assert decisions(box, "makeself", "touch ab.txt", "touch 'a?.txt' b", "mkdir x") == ["ask"] * 4
    assert decisions(box, "make deploy now") == ["deny"]
    missed = left_out(result)
    names = ["git commit", "cd x", "Read(./docs/**)", "mcp__notes", "deny WebFetch", "defaultMode"]
    assert len(missed) == len(names) and all(name in line for name, line in zip(names, missed))
    assert "Added 0 rules" in box.bailiff("rules", "import", "settings.json").stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_importing_codex_rules(box, line_end):
    box.write("default.rules", CODEX.replace("\n", line_end))
    assert "ask prefix make" in box.bailiff("rules", "import", "--dry-run", "default.rules").stdout
    assert box.json("rules", "list") == []

    result = box.bailiff("rules", "import", "default.rules")
    assert "Added 5 rules" in result.stdout
    # As in Codex, the strictest match wins, not the longest.
    assert decisions(box, "make check", "git stash", "git tag v1") == ["ask", "deny", "deny"]
    assert box.check("git tag v1")["explanation"].startswith("""Say "no" # it's final""")
    assert [line.split(",")[0].split()[-1] for line in left_out(result)] == ["11", "12", "14"]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("s.json", '{\n"permissions": {"allow": ["Bash(ls)",]}}', "s.json:2: not JSON"),
        ("s.json", '{"permissions": {"deny": ["Bash"], "deny": []}}', "duplicate"),
        ("s.json", "{}", 'no "permissions"'),
        ("a.rules", 'prefix_rule(pattern=["ls"])\nprefix_rule(pattern=["a)\n', "a.rules:2:"),
        ("a.txt", "some notes\n", "neither"),
        ("a.rules", b"\xff\x00", "not UTF-8 text"),
    ],
)
def test_a_broken_import_adds_nothing(box, name, content, cause):
    box.write(name, content)
    result = box.bailiff("rules", "import", name)
    assert result.returncode == 1 and cause in result.stderr
    assert box.json("rules", "list") == []


def test_never_sandbox_runs_on_the_host_and_says_so(box):
    secret = box.write(box.outside / "secret", "seen")
    box.write("Makefile", f"all:\n\t@cat {secret}\n")
    box.configure("never_sandbox: [make]\nrules: [{prefix: [make], action: allow}]")
    assert box.bailiff("run", "-c", "make").stdout == "seen"
    assert box.bailiff("run", "-c", "make < /dev/null").stdout == ""
    on_host, confined = box.json("audit")
    assert (on_host["backend"], on_host["diff"][0]["kind"]) == ("local", "unconfined")
    assert (confined["backend"], confined["exit_code"]) == ("linux", 2)


@pytest.mark.parametrize(
    "first, later, not_covered",
    [
        ("CI=1 pytest t/one.py", "CI=1 python3 -m pytest -x t/two.py", "python3 t/two.py"),
        ("python3 job.py --fast", ".venv/bin/python job.py", "python3 other.py"),
        ("sh -c 'make lint'", "nice make lint V=1", "make lint; rm -r out"),
        ("for s in x y; do cc -c $s.c -o $s.o; done", "cc -O2 -c z.c", "cc z.c -o /srv/z"),
        ("cat > plan.md <<'A'\none\nA", "cat > plan.md <<'B'\ntwo\nB", "cat > ~/plan.md <<< x"),
        ("git commit -m one", "git commit -m \"$(cat <<'M'\nIt's (two)\nM\n)\"", "git stash"),
    ],
)
def test_a_permanent_answer_sticks_and_covers_no_more(box, first, later, not_covered):
    box.shell("git init -q")
    box.run(first, scope="permanent")
    assert len(box.json("grants")) == 1
    assert decisions(box, first, later, not_covered) == ["allow", "allow", "ask"]
