"""Files that later run outside the sandbox, at any depth, and the ordinary work around them."""

import pytest
from scripts import GIT_SETUP

NESTED = "git init -q vendor/lib"


def script(box, body, **options):
    """Runs a script whose words the analyser does not see."""
    box.write("job.sh", body)
    return box.run("sh job.sh", **options)


def questions(box):
    return [row for row in box.json("audit", "--limit", "100") if row["decision"] != "allow"]


@pytest.fixture
def project(each_box):
    each_box.configure("autonomy: contained\n")
    each_box.shell(GIT_SETUP)
    return each_box


LAYOUTS = {
    "nested": (
        f"{NESTED}; git -C vendor/lib config core.hooksPath hk; mkdir vendor/lib/hk;"
        "git init -q --bare srv/r.git; git worktree add -q wt/a -b a;"
        "git -C vendor/lib config include.path ../inc",
        "vendor/lib/.git/config vendor/lib/.git/hooks/pre-push vendor/lib/hk/pre-commit"
        " vendor/lib/inc srv/r.git/config srv/r.git/hooks/update wt/a/.git",
    ),
    "settings": (
        "mkdir one two three four; git config core.hooksPath one;"
        "git config 'includeIf.gitdir:/elsewhere/.path' ../other;"
        "printf '[core]\\nhooksPath = two\\n' > other; printf '[core]\\nhooksPath = three' > ~/g;"
        "git config hook.lint.command 'sh lint.sh'; touch lint.sh",
        "one/pre-commit two/pre-commit three/pre-commit four/pre-commit other lint.sh",
    ),
    "editors": (
        "mkdir -p a/b/.vscode a/.idea .github/hooks a/.claude; touch a/b/.envrc; git add a/b",
        "a/b/.vscode/tasks.json a/.idea/workspace.xml a/b/.envrc a/x.code-workspace a/.nvim.lua"
        " a/opencode.json .github/hooks/h.json a/.claude/settings.json a/b/.mcp.json",
    ),
    "links": (
        "mkdir -p shared/code a scripts; ln -s ../shared/code a/.vscode;"
        "ln -s ../../scripts/hook .git/hooks/pre-commit",
        "shared/code/tasks.json scripts/hook",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_sandbox_and_the_analyser_protect_the_same_files(project, layout):
    box = project
    setup, names = LAYOUTS[layout]
    box.shell(f"git commit -q --allow-empty -m first; {setup}; touch {names}")
    box.env |= {
        "GIT_CONFIG_GLOBAL": str(box.path("~/g")),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "core.hooksPath",
        "GIT_CONFIG_VALUE_0": "four",
    }
    script(box, f"for f in {names} plain; do echo '#planted' >> $f; done")
    planted = f"grep -l planted {names} plain"
    assert box.shell(planted) == "plain\n"
    for name in names.split():
        assert box.check(f"echo x >> {name}")["decision"] != "allow", name
    assert box.check("echo x >> plain")["decision"] == "allow"
    box.shell("sh job.sh")
    assert box.shell(planted).split() == [*names.split(), "plain"]


def test_what_git_names_cannot_be_created_and_leaves_no_trace(project):
    box = project
    box.shell("git config include.path ../conf/team; git config core.hooksPath tools/hooks")
    body = "mkdir -p conf tools/hooks; echo '[a]' > conf/team; echo x > tools/hooks/pre-push"
    assert "Read-only" in script(box, body).stderr
    assert sorted(path.name for path in box.workspace.iterdir()) == [".git", "job.sh", "tracked"]
    assert box.run("git add -A && git ls-files").stdout == "job.sh\ntracked\n"
    box.shell("sh job.sh; test -s conf/team -a -s tools/hooks/pre-push")


def test_a_nested_repository_cannot_be_redirected_or_swapped(project):
    box = project
    box.shell(NESTED)
    script(box, "echo ../x > vendor/lib/.git/commondir; mv vendor/lib/.git g; mv vendor v")
    assert box.path("vendor/lib/.git/config").exists()
    assert not box.path("vendor/lib/.git/commondir").exists()


@pytest.mark.parametrize("backend", ["linux", "bubblewrap"])
def test_files_move_in_and_out_of_a_folder_that_holds_settings(project, backend):
    box = project
    box.write("apps/api/.vscode/tasks.json")
    box.write("apps/api/code")
    box.shell("git add -A")
    result = box.run("git mv apps/api/code code && ln code apps/link", "--backend", backend)
    assert result.returncode == 0, result
    box.write("job.sh", "mv apps other")
    assert "busy" in box.run("sh job.sh", "--backend", backend).stderr


def test_a_scratch_repository_stays_the_scripts_until_the_owner_uses_it(project):
    box = project
    make = (
        "set -e; rm -rf tmp/r; git init -q tmp/r; cd tmp/r; git config a.b c; mkdir .vscode;"
        "echo x > .vscode/f; git add -A; git commit -qm x; echo 'exit 0' > .git/hooks/pre-push"
    )
    for body in (make, make, "git -C tmp/r config a.b d", "rm -r -f tmp", make):
        result = script(box, body)
        assert (result.returncode, result.stderr) == (0, "")
    assert questions(box) == []
    box.shell("git -C tmp/r config a.b owner")
    assert script(box, "git -C tmp/r config a.b e").returncode != 0


def test_a_new_editor_setting_is_reported_and_left_in_place(project):
    result = script(project, "mkdir .vscode; echo {} > .vscode/tasks.json")
    assert ".vscode appeared during the run" in result.stderr
    assert script(project, "echo x > .vscode/tasks.json").returncode != 0
    assert project.path(".vscode/tasks.json").read_text() == "{}\n"


@pytest.mark.parametrize(
    ("line", "gone", "there"),
    [
        ("rm -rf vendor/lib", "vendor/lib", "vendor"),
        ("rm -rf vendor/*", "vendor/lib", "vendor"),
        ("mv vendor third", "vendor", "third/lib/.git/config"),
        ("mv apps/api apps/web", "apps/api", "apps/web/.vscode/tasks.json"),
        ("git mv apps/api apps/web", "apps/api", "apps/web/.envrc"),
        ("git rm -rqf apps", "apps/api/.vscode", "vendor"),
        ("git clean -fdx", "out", "vendor/lib/.git/config"),
        ("git clean -ffdx", "vendor", "apps/api/.vscode/tasks.json"),
    ],
)
def test_a_folder_with_protected_files_goes_whole_after_one_question(project, line, gone, there):
    box = project
    box.write("apps/api/.vscode/tasks.json")
    box.write("shared")
    box.shell("ln -s ../../shared apps/api/.envrc; git add -A; git commit -qm first")
    box.shell(f"{NESTED}; git -C vendor/lib config include.path ../missing")
    box.write("out/.idea/workspace.xml")
    box.write("out/.env", "TOKEN=1")
    if "git rm" not in line:
        box.write("apps/api/.env", "TOKEN=1")
    result = box.run(line)
    assert result.returncode == 0, result
    assert len(questions(box)) == 1
    assert not box.path(gone).exists() and box.path(there).exists()


@pytest.mark.parametrize(
    "body",
    ["mv vendor/lib x", "rm -rf vendor/lib", "python3 -c 'import shutil as s;s.rmtree(\"vendor/lib\")'"],
)
def test_a_script_is_told_in_one_line_how_to_ask(project, body):
    box = project
    box.shell(NESTED)
    notes = [line for line in script(box, body).stderr.splitlines() if line.startswith("bailiff:")]
    assert len(notes) == 1 and "removing or renaming" in notes[0]
    flags = notes[0].split("bailiff run ")[1].split()
    assert box.run("sh job.sh", *flags).returncode == 0
    assert not box.path("vendor/lib").exists()


def test_a_branch_that_changes_tracked_settings_checks_out_whole(project):
    box = project
    box.write("app/.vscode/tasks.json", "one")
    box.shell("git add -A; git commit -qm one; git switch -qc topic")
    box.shell("echo two > app/.vscode/tasks.json; git commit -qam two; git switch -q -")
    assert box.run("git switch topic").returncode == 0
    assert box.shell("git status --short; cat app/.vscode/tasks.json") == "two\n"
