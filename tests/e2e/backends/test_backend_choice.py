"""Rules that name a backend, the `backends:` settings, and `bailiff backend`."""

import json

import pytest
from processes import Terminal, report

ON_LANDLOCK = "rules: [{prefix: [make], action: sandbox, backend: landlock}]\n"


def backend_asked_about(box, *arguments):
    child = box.start("run", *arguments)
    [request] = box.pending()
    assert box.bailiff("deny", request["id"]).returncode == 0
    assert box.finish(child).returncode == 126
    return [line["value"] for line in request["diff"] if line["kind"] == "backend"]


def test_a_rules_backend_is_used_without_a_question(each_box):
    each_box.configure(ON_LANDLOCK)
    each_box.write("Makefile", "all:\n\t@touch made\n")
    result = each_box.bailiff("run", "--wait", "0", "--", "make")
    assert result.returncode == 0, result
    assert each_box.path("made").exists()
    assert report(each_box, "--", "true")["backend"] == "linux"
    assert [row["backend"] for row in each_box.json("audit")] == ["landlock", "linux"]


@pytest.mark.parametrize("other", ["touch x", "grep -r TOKEN ."])
def test_another_part_does_not_get_a_weaker_backend_by_joining_the_line(box, other):
    box.configure("autonomy: contained\n" + ON_LANDLOCK)
    assert box.check(other)["decision"] == "allow"
    assert backend_asked_about(box, "-c", f"make; {other}") == ["landlock"]


def test_another_part_may_join_on_a_stronger_backend(box):
    rules = "rules: [{prefix: [uname], action: sandbox, backend: linux}]"
    box.configure(f"backend: landlock\nautonomy: contained\n{rules}")
    result = box.bailiff("run", "--wait", "0", "--json", "-c", "uname; touch x")
    assert json.loads(result.stdout)["backend"] == "linux", result
    assert box.path("x").exists()


def test_the_flag_is_no_way_around_a_rule(box):
    box.configure(ON_LANDLOCK)
    assert box.check("make", "--backend", "landlock")["decision"] == "allow"
    assert backend_asked_about(box, "--backend", "linux", "-c", "make") == ["linux"]
    box.write("Makefile", "all:\n")
    assert report(box, "--backend", "auto", "--", "make")["backend"] == "landlock"


def test_rules_that_name_different_backends_refuse_the_line(box):
    box.configure(
        "rules:\n"
        "  - {prefix: [make], action: sandbox, backend: landlock}\n"
        "  - {prefix: [ninja], action: sandbox, backend: linux}\n"
    )
    result = box.bailiff("run", "-c", "make && ninja")
    assert result.returncode == 126
    assert all(word in result.stderr for word in ["config.yaml:2", "config.yaml:3", "split it up"])


def test_a_rules_backend_that_is_unavailable_runs_nothing(box):
    box.configure(ON_LANDLOCK)
    box.write("Makefile", "all:\n\ttouch made\n")
    result = box.bailiff("run", "--", "make", env={"BAILIFF_LANDLOCK_ABI": "0"})
    assert result.returncode == 125 and "no Landlock" in result.stderr
    assert not box.path("made").exists()
    doctor = box.bailiff("doctor", env={"BAILIFF_LANDLOCK_ABI": "0"})
    assert doctor.returncode == 1 and "config.yaml:1: this rule's backend" in doctor.stdout


def test_a_rules_backend_outranks_never_sandbox(box):
    box.configure("never_sandbox: uname\nrules: [{prefix: uname, action: allow, backend: linux}]")
    assert report(box, "--", "uname")["backend"] == "linux"


def test_a_condition_decides_whether_the_backend_applies(box):
    box.configure(
        "rules: [{prefix: echo, action: sandbox, backend: landlock, when: \"argv[1] == 'a'\"}]"
    )
    assert [report(box, "--", "echo", word)["backend"] for word in "ab"] == ["landlock", "linux"]


def test_one_line_of_a_batch_does_not_move_the_next(box):
    box.configure("rules: [{prefix: uname, action: sandbox, backend: local}]")
    lines = "".join(json.dumps({"command": line}) + "\n" for line in ["uname", "ls"] * 2)
    answers = box.bailiff("check", "--batch", input=lines).stdout.splitlines()
    assert [json.loads(answer)["reasons"] for answer in answers] == [["unenforced"], []] * 2


@pytest.mark.parametrize("action", ["sandbox", "ask"])
def test_a_hooks_ticket_runs_on_the_rules_backend(box, action):
    box.configure(f"rules: [{{prefix: echo, action: {action}, backend: landlock}}]")
    event = {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "cwd": str(box.workspace),
        "tool_name": "Bash",
        "tool_input": {"command": "echo ran"},
    }
    with box.write("~/event", json.dumps(event)).open() as source:
        hook = box.start("hook", "claude", stdin=source)
    if action == "ask":
        assert box.bailiff("approve", box.pending()[0]["id"]).returncode == 0
    answer = json.loads(box.finish(hook).stdout)["hookSpecificOutput"]
    assert box.shell(answer["updatedInput"]["command"]) == "ran\n"
    assert [row["backend"] for row in box.json("audit")] == ["landlock"]


def test_a_workspace_cannot_choose_a_backend_or_its_settings(box):
    box.write(
        ".bailiff.yaml",
        "backend: local\nbackends: {docker: {image: a, client: planted}}\n"
        "rules: [{prefix: echo, action: sandbox, backend: landlock}]",
    )
    box.configure("backends: {docker: {image: a, client: owners}}")
    assert report(box, "--", "echo")["backend"] == "linux"
    status = box.bailiff("backend", "status", "docker").stdout
    assert "owners" in status and "planted" not in status


def test_rules_add_takes_a_backend(box):
    assert box.bailiff("rules", "add", "sandbox", "--backend", "landlock", "echo").returncode == 0
    wrong = box.bailiff("rules", "add", "sandbox", "--backend", "dokcer", "ls")
    assert wrong.returncode == 2 and "found 'dokcer'" in wrong.stderr
    assert [rule["backend"] for rule in box.json("rules", "list")] == ["landlock"]
    assert "on landlock" in box.bailiff("rules", "list").stdout
    assert report(box, "--", "echo")["backend"] == "landlock"


@pytest.mark.parametrize(
    "config, complaint",
    [
        ("backends:\n  landlok: {}", "did you mean 'landlock'"),
        ("backends:\n  linux: {image: x}", "has no settings"),
        ("backends:\n  docker: {imgae: x}", "did you mean 'image'"),
        ("backends:\n  docker: {image: [a, b]}", "image"),
        ("backends:\n  docker: debian", "docker"),
        ("rules:\n  - {prefix: a, action: ask, backend: dokcer}", "found 'dokcer'"),
        ("rules:\n  - {prefix: a, action: ask, backend: auto}", "not 'auto'"),
    ],
)
def test_a_wrong_setting_stops_everything_and_names_its_line(box, config, complaint):
    box.configure(config)
    result = box.bailiff("run", "--", "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert "config.yaml:2: " in result.stderr and complaint in result.stderr


def test_list_and_status(box):
    rows = {row["name"]: row for row in box.json("backend", "list")}
    assert [name for name, row in rows.items() if row["in_use"]] == ["linux"]
    assert not rows["seatbelt"]["available"] and "macOS" in rows["seatbelt"]["reason"]
    assert "on the real kernel" in box.bailiff("backend", "status", "linux").stdout
    missing = box.bailiff("backend", "status", "landlock", env={"BAILIFF_LANDLOCK_ABI": "0"})
    assert missing.returncode == 1 and "Linux 5.13" in missing.stdout


@pytest.mark.parametrize(
    "arguments, status, said",
    [
        ("setup linux", 0, "needs no setting up"),
        ("prune linux", 0, "Nothing to prune"),
        ("reset linux --confirm", 1, "keeps nothing"),
        ("reset wsl", 1, "nothing was reset"),
        ("profile linux", 1, "has no profile"),
        ("profile seatbelt --mode danger-full-access", 1, "without a sandbox"),
        ("profile seatbelt -- sudo ls", 1, "would be denied"),
        ("status auto", 2, "name one backend"),
        ("prune nothing", 2, "found 'nothing'"),
    ],
)
def test_what_a_backend_cannot_do_is_said(box, arguments, status, said):
    result = box.bailiff("backend", *arguments.split())
    assert result.returncode == status and said in result.stdout + result.stderr, result


def test_only_the_owner_changes_a_backend(box):
    for chore in ["setup", "reset", "prune"]:
        assert box.check(f"bailiff backend {chore} wsl")["reasons"] == ["blocked"]
    assert box.check("bailiff backend list")["decision"] != "deny"


@pytest.mark.parametrize("answer, said", [("n", "nothing was reset"), ("y", "wsl.exe")])
def test_reset_asks_on_a_terminal(box, answer, said):
    with Terminal(box) as terminal:
        terminal.enter("bailiff backend reset wsl")
        terminal.expect("[y/N] ")
        terminal.enter(answer)
        assert said in terminal.expect(Terminal.PROMPT)
