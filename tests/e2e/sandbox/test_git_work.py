"""git, as an agent uses it, inside the sandbox."""

import pytest
from box import Box
from scripts import GIT_SETUP, assert_stopped, confined, works


def git(box, line, **options):
    """Runs a line that has to succeed without Bailiff moving anything aside."""
    result = box.run(line, **options)
    assert result.returncode == 0 and "moved aside" not in result.stderr, result
    return result.stdout


def test_a_repository_from_init_to_stash_beside_an_env_file(each_box):
    box = each_box
    box.write(".env", "TOKEN=1")
    box.write("code", "one\n")
    git(box, "git init -q")
    git(box, "git config user.name Inside")
    git(box, "git add -A && git commit -qm first")
    box.write("code", "two\n")
    box.write("fresh")
    assert git(box, "git status --porcelain") == " M code\n?? fresh\n"
    git(box, "git stash -u")
    assert sorted(path.name for path in box.workspace.iterdir()) == [".env", ".git", "code"]
    git(box, "git stash pop")
    assert box.shell("git log --format=%an; git ls-files") == "Inside\ncode\n"
    assert box.path("fresh").exists() and box.path(".env").read_text() == "TOKEN=1"


@pytest.mark.parametrize("has_env_file", [False, True])
@pytest.mark.parametrize("ignore", ["~/.config/git/ignore", "~/ignored-everywhere"])
def test_the_owners_excludes_still_apply(box, ignore, has_env_file):
    box.shell(GIT_SETUP)
    box.write(ignore, "*.swp")
    if ".config" not in ignore:
        box.shell(f"git config --global core.excludesFile '{ignore}'")
    box.write("a.swp")
    box.write("b")
    if has_env_file:
        box.write(".env", "TOKEN=1")
    assert git(box, "git status --porcelain") == "?? b\n"


@pytest.mark.parametrize(
    "setup",
    [
        "git init -q && git add -A",
        "git init -q && git add -A && git update-index --index-version 4",
        "git init -q && git add -A && git update-index --split-index",
        "git init -q && git add -A && git update-index --skip-worktree .a",
        "git init -q --object-format=sha256 && git add -A",
    ],
)
def test_a_tracked_env_file_is_readable_in_every_index_format(box, setup):
    for name in (".a", ".editorconfig", ".env", "z"):
        box.write(name, "TRACKED=1")
    box.shell(setup)
    box.write(".env.local", "TOKEN=1")
    assert works(box, "cat .env; ! cat .env.local") == "TRACKED=1"


@pytest.mark.parametrize("hash_name, version", [("sha1", 3), ("sha256", 2), ("sha1", 4)])
def test_env_files_are_told_apart_anywhere_in_a_large_index(box, hash_name, version):
    box.shell(f"git init -q --object-format={hash_name}")
    blob = box.shell("git hash-object -w /dev/null").strip()
    directories = ["-", "d0", "d13", "d27", "links", "m", "z"]
    entries = [f"100644 {blob}\t{name}/.env" for name in directories]
    entries += [f"100755 {blob}\td{n % 40}/{'f' * (n % 97)}{n}" for n in range(4000)]
    entries += [f"120000 {blob}\tlinks/{n}" for n in range(1500)]
    box.write("~/entries", "\n".join(entries) + "\n")
    box.shell("git update-index --index-info < ~/entries && git write-tree")
    box.shell(f"git update-index --index-version {version} --skip-worktree d13/.env")
    for name in directories:
        box.write(f"{name}/.env", "TRACKED=1")
        box.write(f"{name}/.env.local", "TOKEN=1")
        box.write(f"{name}/read", "cat .env; ! cat .env.local")
        assert box.run("sh read", cwd=box.path(name)).stdout == "TRACKED=1", name


@pytest.mark.parametrize("setup", ["true", GIT_SETUP])
def test_a_run_cannot_open_an_env_file_by_tracking_it(box, setup):
    box.shell(setup)
    box.write(".env", "TOKEN=1")
    track = "git update-index --add --cacheinfo 100644,$(git hash-object -w /dev/null),.env"
    flags = ["--write", box.path(".git")] if box.path(".git").exists() else []
    result = confined(box, f"test -d .git || git init -q; {track}", *flags)
    assert box.shell("git ls-files .env") == ".env\n"
    assert_stopped(box, ["cat .env"])
    assert "stays closed" in result.stderr
    git(box, "git reset -q")
    box.shell("git add .env")
    assert works(box, "cat .env") == "TOKEN=1"


@pytest.mark.parametrize("line", ["git stash -u", "git -C . clean -fd && git checkout ."])
def test_git_sweeps_around_untracked_protected_names(box, line):
    box.shell(GIT_SETUP)
    box.write(".claude/settings.json", "{}")
    box.write(".bailiff.yaml")
    box.write("tracked", "changed")
    box.write("fresh")
    git(box, line)
    assert git(box, "git status --porcelain") == "?? .bailiff.yaml\n?? .claude/\n"
    git(box, "git add -A && git commit -qm 'clean settings'")
    assert box.shell("git ls-files") == ".bailiff.yaml\n.claude/settings.json\ntracked\n"


def test_switching_branches_beside_tracked_settings(box):
    box.write(".claude/settings.json", "{}")
    box.shell(GIT_SETUP)
    git(box, "git switch -qc side && echo two > tracked && git commit -qam second")
    git(box, "git switch -q main")
    assert box.shell("git status --porcelain; cat tracked") == "one\n"
    box.shell("git switch -q side && echo new > .claude/settings.json && git commit -qam third")
    result = box.run("git switch -q main", "--write", ".claude")
    assert result.returncode == 0 and box.shell("git status --porcelain") == "", result


def test_existing_hooks_run(each_box):
    box = each_box
    box.shell(GIT_SETUP)
    box.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch hooked\n", 0o755)
    git(box, "mkdir sub && git mv tracked sub/ && git commit -qm moved && git gc -q")
    assert box.path("hooked").exists()


def test_a_linked_worktree(each_box):
    box = each_box
    box.shell(f"{GIT_SETUP} && git worktree add -q -b side ~/linked")
    linked = box.path("~/linked")
    box.write("~/linked/new")
    git(box, "git add -A && git commit -qm second && git status", cwd=linked)
    assert box.shell("git log --format=%s side") == "second\nfirst\n"
    attempts = [f"cat {box.path('tracked')}", f"touch {box.path('.git/x')}", "echo x > .git"]
    assert_stopped(box, attempts, cwd=linked)


def test_adding_and_removing_a_worktree(box):
    box.write(".claude/settings.json", "{}")
    box.shell(GIT_SETUP)
    git(box, "git worktree add -q -b side ../linked")
    assert box.shell("git log --format=%s", cwd=box.path("~/linked")) == "first\n"
    git(box, "git worktree remove ../linked")
    assert not box.path("~/linked").exists()


def test_cloning_moving_and_removing_a_repository_outside(box):
    box.write(".claude/settings.json", "{}")
    box.shell(GIT_SETUP)
    git(box, "git clone -q . ~/copies/one")
    git(box, "mv ~/copies/one ~/copies/two")
    assert box.shell("git status --porcelain; git remote", cwd=box.path("~/copies/two")) == "origin\n"
    git(box, "rm -rf ~/copies/two")
    assert not list(box.path("~/copies").iterdir())


def test_a_submodules_pointer_is_protected(box):
    box.shell(f"cd {box.outside} && {GIT_SETUP}")
    box.shell(f"{GIT_SETUP} && git -c protocol.file.allow=always submodule -q add {box.outside} lib")
    git(box, "git commit -qm second && git status")
    git(box, "git submodule -q deinit lib")
    git(box, "git submodule -q update --init")
    assert_stopped(box, ["echo x > lib/.git", "mv lib other"])


def test_a_scripts_own_repository_survives_untouched(each_box):
    result = confined(each_box, f"{GIT_SETUP} && git config user.name Script")
    assert result.returncode == 0 and result.stderr.endswith("started\n"), result
    assert each_box.shell("git config user.name; git log --format=%s") == "Script\nfirst\n"


def test_a_scripts_own_repository_loses_only_what_would_run(each_box):
    box = each_box
    script = f"""{GIT_SETUP}; git config user.name Script; git config core.fsmonitor 'touch ran'
                 echo 'touch ran' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"""
    assert confined(box, script).stderr.count("moved aside") == 2
    box.shell("git status && git commit -q --allow-empty -m second")
    assert box.shell("git log -1 --format=%an") == "Script\n"
    assert not box.path("ran").exists()


def test_one_file_in_the_git_directory(box):
    box.shell(GIT_SETUP)
    lock = box.write(".git/index.lock")
    works(box, "rm .git/index.lock; git log; ! echo x > .git/HEAD", "--write", lock)
    assert not lock.exists()


@pytest.mark.parametrize("place", [{"parent": "/tmp"}, {"workspace_name": "my [new] project"}])
def test_an_unusual_workspace(binary, place):
    with Box(binary, **place) as box:
        box.write(".env", "TOKEN=1")
        box.write("a file")
        git(box, "git init -q && git add -A && git commit -qm first")
        assert box.shell("git ls-files") == "a file\n"
        assert_stopped(box, ["cat .env", "touch ~/dropped", f"cat {box.state}/bailiff.db"])
