"""git asks only for the protected paths that it would change, and then finishes whole."""

import shlex

import pytest

HISTORY = """
set -e
git init -q -b main $FORMAT
mkdir -p .vscode .husky app/deep
for n in $(seq 40); do echo $n > app/deep/file$n; echo $n > top$n; done
echo one | tee code .envrc .vscode/tasks.json .vscode/launch.json .husky/pre-push
git add -A; git commit -qm first
branch() { git switch -qc $1 main; eval "$2"; git add -A; git commit -qm $1; }
branch plain 'echo two > app/deep/file1'
branch edits 'echo two > .vscode/tasks.json; echo two > code'
git tag -am release v1
branch adds 'mkdir .claude app/.idea; echo x | tee .claude/a app/.idea/a app/deep/.envrc .mcp.json'
branch removes 'git rm -qr .envrc .husky'
branch ahead 'echo two > .envrc'
git switch -q plain; git switch -q main
echo two > top1; git commit -qam second
"""

STORAGE = {
    "loose": "true",
    "packed": "git gc -q --aggressive",
    "ref-deltas": "git -c repack.useDeltaBaseOffset=false repack -qadf; git pack-refs --all",
    "sha256": "git gc -q --aggressive",
    "alternates": "git gc -q; mkdir .git/lent; mv .git/objects/pack .git/lent;"
    "echo ../lent > .git/objects/info/alternates",
}

ADDED = ".claude .mcp.json app/.idea app/deep/.envrc"
TRACKED = ".envrc .husky .vscode"


def make(box, storage="loose"):
    box.configure("autonomy: contained\n")
    box.shell(f"FORMAT={'--object-format=sha256' if storage == 'sha256' else ''}{HISTORY}")
    box.shell(STORAGE[storage])


def asked(box, line):
    """The paths in the work tree that the line needs to write."""
    start = f"{box.workspace}/"
    needs = box.check(line)["needs"]["write"]
    paths = {need.removeprefix(start) for need in needs if need.startswith(start)}
    return " ".join(sorted(path for path in paths if not path.startswith(".git")))


def questions(box):
    return sum(row["decision"] != "allow" for row in box.json("audit", "--limit", "100"))


@pytest.mark.parametrize("storage", STORAGE)
def test_only_what_would_change_is_needed(box, storage):
    make(box, storage)
    if storage != "loose":
        assert "chain length" in box.shell("git verify-pack -s .git/*/pack/*.idx")
    edits = box.shell("git rev-parse edits").strip()
    expected = {
        "git switch plain": "",
        "git switch -": "",
        "git switch -c new": "",
        "git switch -c new edits": ".vscode",
        "git switch --orphan new": TRACKED,
        "git checkout v1": ".vscode",
        f"git checkout {edits}": ".vscode",
        f"git checkout {edits[:8]}": ".vscode",
        "git checkout edits^": "",
        "git checkout edits -- code": "",
        "git checkout edits -- .": ".vscode",
        "git checkout .": "",
        "git switch adds": ADDED,
        "git switch removes": ".envrc .husky",
        "git reset --hard": "",
        "git reset --hard HEAD~1": "",
        "git reset --hard HEAD@{1}": "",
        "git stash && git merge plain && git stash pop": "",
        "git merge --abort": "",
        "git merge edits": ".vscode",
        "git rebase plain": "",
        "git cherry-pick plain": "",
        "git cherry-pick main..ahead": ".envrc",
        "git revert HEAD": "",
        'git switch "$(cat code)"': TRACKED,
        "git merge missing": TRACKED,
    }
    assert {line: asked(box, line) for line in expected} == expected


def test_a_merge_leaves_the_branchs_own_change_and_a_rebase_makes_it_again(box):
    make(box)
    box.shell("git switch -q ahead")
    assert asked(box, "git merge main") == ""
    assert asked(box, "git rebase HEAD~1") == ""
    assert asked(box, "git rebase main") == ".envrc"


@pytest.mark.parametrize(
    ("before", "line", "count"),
    [
        ("true", "git switch plain", 0),
        ("true", "git rebase plain", 0),
        ("git switch -q ahead", "git merge --no-edit main", 0),
        ("echo x > code; touch -d yesterday .envrc", "git stash", 0),
        ("git merge --no-commit plain", "git merge --abort", 0),
        ("true", "git switch edits", 1),
        ("true", "git switch adds", 1),
        ("git switch -q adds", "git switch main", 1),
        ("true", "git switch removes", 1),
        ("true", "git merge --no-edit adds removes", 1),
        ("git switch -q ahead", "git rebase edits", 1),
        ("echo x > .envrc", "git stash", 1),
        ("echo x > .envrc; git stash", "git stash pop && git commit -qam x", 1),
        ("touch -d yesterday .envrc; git rm -qr .husky", "git reset --hard", 1),
        ("git merge --no-commit edits", "git merge --abort", 1),
        ("git rebase -x false plain || true", "git rebase --abort", 0),
        ("git rebase -x false edits || true", "git rebase --abort", 1),
        ("git cherry-pick ahead; git rebase -x false plain || true", "git rebase --abort", 1),
        ("git cherry-pick ahead; git rebase -x false plain || true", "git rebase --skip || true", 1),
        ("git switch -q adds; git rm -qr app; git commit -qm x", "git switch adds~1 -d", 1),
        ("git switch -q adds; git rm -qr app; git commit -qm x", "git revert --no-edit HEAD", 1),
        ("git switch -qc x adds; git rm -qr app; git commit -qm x; git switch -q adds", "git merge x", 1),
    ],
)
def test_it_ends_whole_after_one_question_at_most(box, before, line, count):
    make(box, "packed")
    box.shell(before)
    result = box.run(line)
    assert result.returncode == 0 and "bailiff: /" not in result.stderr, result
    assert questions(box) == count
    assert box.shell("git status --porcelain") == ""


@pytest.mark.parametrize("damage", ["truncate -s 200 $pack", "rm $pack; mkfifo $pack"])
def test_a_repository_that_cannot_be_read_asks_for_all_that_it_tracks(box, damage):
    make(box, "packed")
    box.shell(f"pack=$(echo .git/objects/pack/*.pack); chmod u+w $pack; {damage}")
    assert asked(box, "git switch plain") == TRACKED


def add_remote(box, branch):
    """The remote's main gains that branch's change and a new file, which are not yet fetched."""
    box.shell(
        "git clone -q . .git/remote; git remote add origin .git/remote; git fetch -q;"
        "git branch -qu origin/main; cd .git/remote;"
        f"git cherry-pick origin/{branch}; echo x | tee top2 fresh; git rm -q top3;"
        "git add -A; git commit -qm more"
    )


def test_a_pull_goes_by_what_was_last_fetched(box):
    make(box)
    add_remote(box, "edits")
    assert asked(box, "git pull") == ""
    box.shell("git fetch -q")
    for line in ("git pull", "git pull -r origin main", "git merge @{u}", "git rebase origin/main"):
        assert asked(box, line) == ".vscode"
    box.shell("git switch -q plain")
    assert asked(box, "git switch main && git pull") == ".vscode"


@pytest.mark.parametrize(
    ("branch", "file"),
    [
        ("edits", ".vscode/tasks.json"),
        ("ahead", ".envrc"),
        ("adds", ".claude/a"),
        ("removes", ".envrc"),
    ],
)
@pytest.mark.parametrize("line", ["git pull", "git pull --no-rebase --no-edit", "git pull --rebase"])
def test_a_pull_that_brings_a_protected_change_says_how_to_finish(box, line, branch, file):
    make(box)
    add_remote(box, branch)
    if line != "git pull":
        box.shell("echo mine > top4; git commit -qam mine")
    unsaved = "" if "--rebase" in line else " M top5\n"
    box.shell("echo unsaved > top5" if unsaved else "true")
    before = box.shell(f"cat {file} || true")
    last = box.run(line).stderr.splitlines()[-1]
    assert questions(box) == 0 and box.shell(f"cat {file} || true") == before
    assert f"protected file {file}" in last
    *flags, _, steps = shlex.split(last.split("finish with: bailiff run ")[1])
    result = box.run(steps, *flags)
    assert result.returncode == 0, result
    assert box.shell("git status --porcelain; git log --oneline HEAD..@{u}") == unsaved
    assert box.shell(f"cat {file} || true") != before


def test_a_pull_that_fails_for_the_owners_own_work_suggests_discarding_nothing(box):
    make(box)
    add_remote(box, "edits")
    box.write("code", "unsaved")
    result = box.run("git pull")
    assert result.returncode != 0 and "finish with" not in result.stderr


def test_a_first_pull_of_a_branch_says_how_to_finish_too(box):
    make(box)
    add_remote(box, "adds")
    box.shell("git update-ref -d refs/remotes/origin/main")
    last = box.run("git pull origin main").stderr.splitlines()[-1]
    *flags, _, steps = shlex.split(last.split("finish with: bailiff run ")[1])
    assert box.run(steps, *flags).returncode == 0
    assert box.shell("git status --porcelain; cat .claude/a") == "x\n"
