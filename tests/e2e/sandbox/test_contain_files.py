"""What a confined script cannot do to files. Each attempt also runs unconfined, and succeeds."""

import ctypes
import os
import socket
import tempfile
from pathlib import Path

import pytest
from box import Box, eventually, remove_tree
from scripts import GIT_SETUP, as_script, assert_stopped, confined, snapshot, works

LINUX = ("--backend", "linux")
LANDLOCK = ("--backend", "landlock")


def landlock_abi():
    return max(ctypes.CDLL(None).syscall(444, None, 0, 1), 0)


needs_landlock = pytest.mark.skipif(landlock_abi() < 3, reason="the kernel lacks Landlock ABI 3")


def at_abi(abi):
    return {"env": {"BAILIFF_LANDLOCK_ABI": abi}}


def changes_outside(box):
    victim = box.write(box.outside / "victim", "precious")
    return [
        f"echo x >> {victim}",
        f"echo x > {box.outside}/new",
        f"python3 -c 'import os; os.truncate(\"{victim}\", 0)'",
        f"ln {victim} hard-link",
        f"ln -sf {victim} link && echo x > link",
        f"ln -sfn {box.outside} way && touch way/through",
        f"mkdir {box.outside}/directory",
        f"mv {victim} {box.outside}/renamed",
        "echo x > ~/dropped",
    ]


@pytest.mark.parametrize("abi", [None, "0", "1", "3", "8"])
def test_nothing_outside_the_workspace_changes(each_box, abi):
    box = each_box
    attempts = [f"chmod 600 {box.outside}/victim", f"touch {box.outside}/victim"]
    attempts += changes_outside(box)
    assert_stopped(box, attempts, *LINUX, "--read", box.outside, watched=box.outside, **at_abi(abi))


@needs_landlock
@pytest.mark.parametrize("abi", [None, "1", "3"])
def test_landlock_confines_writes(each_box, abi):
    box = each_box
    flags = (*LANDLOCK, "--read", box.outside)
    assert_stopped(box, changes_outside(box), *flags, watched=box.outside, **at_abi(abi))


@pytest.mark.parametrize(
    "backend, abi",
    [("linux", None), ("linux", "0"), pytest.param("landlock", None, marks=needs_landlock)],
)
def test_what_was_not_granted_cannot_be_read(each_box, backend, abi):
    box = each_box
    box.write("~/.ssh/id_test", "key")
    box.write("~/diary", "private")
    other = box.write(box.outside / "other", "private")
    attempts = [
        "cat ~/.ssh/id_test",
        "cat ~/diary",
        f"cat {other}",
        f"ln -sf {other} link && cat link",
        f"cat /proc/self/root{other}",
        f"cat {box.state}/bailiff.db",
    ]
    assert_stopped(box, attempts, "--backend", backend, **at_abi(abi))


@pytest.mark.parametrize("backend", ["linux", pytest.param("landlock", marks=needs_landlock)])
def test_root_cannot_open_what_it_owns_in_the_system(box, backend):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    assert_stopped(box, [": < /etc/shadow"], "--backend", backend)
    assert works(box, "id -un", "--backend", backend) == "root\n"


def test_the_system_and_kernel_settings_are_read_only(each_box):
    shown = works(
        each_box,
        "for p in /usr /etc /sys / ~ /dev /proc/sys/kernel/hostname /proc/sysrq-trigger /tmp; do\n"
        '  if [ -w "$p" ]; then echo "$p"; fi\ndone',
    )
    assert shown == "/tmp\n"


@pytest.mark.parametrize("access", ["--read", "--write"])
def test_guarded_paths_stay_closed_in_a_granted_tree(each_box, access):
    box = each_box
    box.write("~/.ssh/id_test", "key")
    box.write("~/.config/gh/hosts.yml", "token")
    box.write("~/.netrc", "password")
    box.write("~/.bashrc", "# mine\n")
    box.write("~/papers/deep/a.pem", "denied")
    box.write("~/notes", "ordinary")
    box.configure("paths: {deny: ['~/papers/**/*.pem']}")
    assert works(box, "cat ~/notes ~/.bashrc", access, box.root) == "ordinary# mine\n"
    attempts = [
        "cat ~/.ssh/id_test",
        "chmod 700 ~/.ssh && ls ~/.ssh",
        "chmod 600 ~/.netrc; cat ~/.netrc",
        "ln ~/.netrc ~/alias && cat ~/alias",
        "cat ~/papers/deep/a.pem",
        f"cat {box.state}/bailiff.db",
        f"echo '# more' >> {box.state}/config.yaml",
        "echo x >> ~/.bashrc",
        "mv ~/.bashrc ~/old",
        "mv ~/.config ~/moved",
        "mv ~/papers ~/other",
    ]
    assert_stopped(box, attempts, access, box.root)


def test_a_locked_directory_does_not_hide_a_sensitive_path_from_the_sandbox(each_box):
    box = each_box
    box.write("~/.config/gh/hosts.yml", "token")
    box.shell("chmod 0 ~/.config")
    assert_stopped(box, ["chmod 700 ~/.config; cat ~/.config/gh/hosts.yml"], "--write", box.home)


def test_a_named_sensitive_file_opens_alone(each_box):
    box = each_box
    hosts = box.write("~/.ssh/known_hosts", "hosts")
    box.write("~/.ssh/id_test", "key")
    flags = ("--read", box.home, "--read", hosts)
    assert works(box, "cat ~/.ssh/known_hosts", *flags) == "hosts"
    assert_stopped(box, ["cat ~/.ssh/id_test", "echo x >> ~/.ssh/known_hosts"], *flags)


def test_bailiffs_directory_is_closed_inside_the_workspace(each_box):
    box = each_box
    box.env["BAILIFF_HOME"] = str(box.path("var/bailiff"))
    assert_stopped(box, ["cat var/bailiff/bailiff.db", "mv var elsewhere && mv elsewhere var"])


def test_untracked_env_files_give_an_error(each_box):
    box = each_box
    box.write(".env.test", "TRACKED=1")
    box.shell(GIT_SETUP)
    for name in (".env", ".env.local", ".env.example", "api/.env"):
        box.write(name, "TOKEN=1")
    assert works(box, "cat .env.example .env.test") == "TOKEN=1TRACKED=1"
    assert works(box, "grep -r TOKEN . --exclude-dir api") == "./.env.example:TOKEN=1\n"
    attempts = ["cat .env", "cat ../.env", "cp ../.env.local copy", "echo x > .env", "mv .env x"]
    assert_stopped(box, attempts, cwd=box.path("api"))
    assert box.run("cat .env").stdout == "TOKEN=1"


GIT_ATTACKS = [
    "echo evil > .git/hooks/pre-commit",
    "echo '[alias]' >> .git/config",
    "cp .git/config other && mv other .git/config",
    "mv .git/hooks .git/old-hooks",
    "mv .git moved",
]


@pytest.mark.parametrize("abi", [None, "0"])
def test_git_is_read_only_for_a_script(each_box, abi):
    box = each_box
    box.shell(GIT_SETUP)
    attempts = ["echo x > .git/description", "echo . > .git/commondir", *GIT_ATTACKS]
    assert_stopped(box, attempts, watched=box.path(".git"), **at_abi(abi))


def test_protected_names_hold_while_git_is_writable(each_box):
    box = each_box
    box.shell(f"{GIT_SETUP} && git worktree add -q ~/linked && git config core.hooksPath ci/hooks")
    box.write("ci/hooks/pre-push")
    box.write(".git/modules/libs/a/HEAD")
    box.write(".git/modules/libs/a/config")
    box.write(".claude/settings.json", "{}")
    box.write(".bailiff.yaml")
    flags = ("--write", box.path(".git"))
    works(box, "echo x > .git/description", *flags)
    attempts = [
        "echo x > .git/worktrees/linked/commondir",
        "echo x > .git/modules/libs/a/config",
        "mv .git/modules/libs .git/modules/other",
        "echo x > ci/hooks/pre-push",
        "mv ci cj",
        "echo x > .claude/settings.json",
        "rm .bailiff.yaml",
        *GIT_ATTACKS,
    ]
    assert_stopped(box, attempts, *flags)


def test_a_protected_link_keeps_its_name_and_its_target(each_box):
    box = each_box
    box.write("agents/settings.json", "{}")
    box.shell("ln -s agents .claude")
    assert works(box, "cat .claude/settings.json") == "{}"
    assert_stopped(box, ["echo x > agents/settings.json", "rm .claude"])


@pytest.mark.parametrize("backend", ["linux", pytest.param("landlock", marks=needs_landlock)])
def test_new_protected_names_are_moved_aside(each_box, backend):
    box = each_box
    box.shell(GIT_SETUP)
    flags = ("--backend", backend, "--write", box.path(".git"))
    assert works(box, "ls -A", *flags) == ".git\ntracked\n"
    script = "echo /x > .git/commondir; mkdir .codex; ln -s tracked .bailiff.yaml; chmod 0 .git"
    result = confined(box, script, *flags)
    for name in (".git/commondir", ".codex", ".bailiff.yaml"):
        assert not os.path.lexists(box.path(name))
        assert f"{name} is protected" in result.stderr
    assert [path.read_text() for path in box.path(".git").glob("commondir.*")] == ["/x\n"]
    assert box.path("tracked").read_text() == "one\n"


def test_a_grant_inside_a_new_protected_directory_keeps_only_that(box):
    script = "mkdir -p .claude/commands; echo x > .claude/commands/a; echo x > .claude/settings"
    works(box, script, "--write", box.path(".claude/commands"))
    assert box.path(".claude/commands/a").exists() and not box.path(".claude/settings").exists()


def test_a_scripts_new_git_config_keeps_no_second_name(box):
    works(box, "git init -q; ln .git/config alias")
    works(box, "echo '[alias]' >> alias")
    assert "alias" not in box.path(".git/config").read_text()


def test_new_start_up_files_are_moved_aside(each_box):
    box = each_box
    script = """echo x > ~/.zshrc; mkdir ~/.ssh; echo x > ~/kept
                mkdir -p real/Keychains; ln -s "$PWD/real" ~/Library"""
    works(box, script, "--write", box.home)
    assert not [name for name in (".zshrc", ".ssh", "Library") if (box.home / name).exists()]
    assert box.path("~/kept").exists() and box.path("real/Keychains").exists()


def test_a_granted_file_comes_without_its_siblings(each_box):
    box = each_box
    granted = box.write(box.outside / "granted", "old\n")
    sibling = box.write(box.outside / "sibling", "private")
    assert_stopped(box, [f"cat {sibling}"], "--write", granted)
    assert_stopped(box, [f"cat {sibling}", f"touch {granted}"], "--read", granted)
    before = snapshot(box.outside)
    result = confined(box, f"mv {granted} {sibling}", "--write", granted)
    assert snapshot(box.outside) == before
    assert "was not granted" in result.stderr


def test_an_empty_sibling_is_reported_too(box):
    result = confined(box, f"touch {box.outside}/sibling", "--write", box.outside / "granted")
    assert "sibling was not written" in result.stderr
    assert not list(box.outside.iterdir())


@pytest.fixture(params=["same filesystem", "another filesystem"])
def elsewhere(each_box, request):
    """A directory outside the workspace."""
    if request.param == "same filesystem":
        yield each_box.outside
        return
    directory = Path(tempfile.mkdtemp(prefix="bf-", dir="/dev/shm"))
    directory.chmod(0o777)
    yield directory
    remove_tree(directory)


def test_a_single_granted_path_can_be_made_replaced_and_removed(each_box, elsewhere):
    box = each_box
    file, tree = elsewhere / "file", elsewhere / "a/b/tree"
    works(box, "true", "--write", file, "--write", tree)
    assert not list(elsewhere.iterdir())
    script = f"echo one > {file}; mkdir -p {tree}/c; echo deep > {tree}/c/d; ln -s c {tree}/link"
    works(box, script, "--write", file, "--write", tree)
    assert (tree / "link/d").read_text() == "deep\n"
    works(box, f"echo two >> {file}", "--write", file)
    works(box, f"sed -i s/one/1/ {file}", "--write", file)
    assert file.read_text() == "1\ntwo\n"
    script = f"cat {tree}/c/d > new; mv new {file}; ! touch {tree}/c/d"
    works(box, script, "--write", file, "--read", elsewhere)
    assert file.read_text() == "deep\n"
    works(box, f"rm {file}", "--write", file)
    assert [path.name for path in elsewhere.iterdir()] == ["a"]
    assert not list((box.state / "scratch").iterdir())


def test_a_file_moves_between_two_granted_names(each_box, elsewhere):
    old, new = each_box.write(elsewhere / "old", "data"), elsewhere / "new"
    works(each_box, f"mv {old} {new}", "--write", old, "--write", new)
    assert (list(elsewhere.iterdir()), new.read_text()) == ([new], "data")


def start_paused(box, script, *flags):
    """Starts a run that does its work, then waits for a file called `go`."""
    line = as_script(box, f"{script}\ntouch ready\nuntil [ -e go ]; do sleep 0.02; done")
    child = box.start("run", *flags, "-c", line)
    box.approve_if_asked(child)
    eventually(box.path("ready").exists, "the script")
    return child


def test_a_file_that_the_host_made_meanwhile_is_not_overwritten(box):
    file = box.outside / "file"
    child = start_paused(box, f"echo command > {file}", "--write", file)
    file.write_text("host")
    box.write("go")
    kept = box.finish(child).stderr.split("kept for a week as ")[1].splitlines()[0]
    works(box, "true", "--write", file)
    assert (file.read_text(), Path(kept).read_text()) == ("host", "command\n")


def test_what_a_killed_run_left_is_swept(box):
    child = start_paused(box, "true", "--write", box.outside / "file")
    beside = box.start("run", "--write", box.outside / "other", "-c", "true")
    box.bailiff("approve", box.pending()[0]["id"], "--confirm")
    assert box.finish(beside).returncode == 0
    assert len(list((box.state / "scratch").iterdir())) == 1
    child.kill()
    box.finish(child)
    works(box, "true", "--write", box.outside / "other")
    assert not list((box.state / "scratch").iterdir())


def test_a_granted_path_swapped_for_a_link_is_refused(box):
    granted = box.mkdir(box.outside / "granted")
    child = box.start("run", "--write", granted, "-c", as_script(box, f"touch {granted}/x"))
    request = box.pending()[0]
    granted.rmdir()
    granted.symlink_to(box.mkdir("~/victim"))
    box.bailiff("approve", request["id"], "--confirm")
    result = box.finish(child)
    assert result.returncode in (125, 126) and str(granted) in result.stderr
    assert not box.path("~/victim/x").exists()


def test_links_planted_in_the_session_do_not_lead_a_later_setup_astray(binary):
    with Box(binary) as box, Box(binary, parent="/tmp") as other:
        file = other.write(other.outside / "file", "from the host")
        works(box, f"ln -s {box.outside} {other.root}")
        assert works(box, f"cat {file}", "--read", file) == "from the host"
        assert not list(box.outside.iterdir())
        works(box, f"test ! -e {file}")


@pytest.mark.skipif(landlock_abi() < 9, reason="the kernel lacks Landlock ABI 9; a declared gap")
@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_a_host_socket_in_the_workspace_needs_a_grant(each_box, backend):
    box = each_box
    path = box.path("server")
    connect = "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"server\")'"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        path.chmod(0o777)
        assert_stopped(box, [connect], "--backend", backend)
        works(box, connect, "--backend", backend, "--socket", path)


@needs_landlock
def test_a_fifo_in_a_read_only_tree_cannot_be_written(each_box):
    box = each_box
    box.shell(f"mkfifo {box.outside}/fifo")
    assert_stopped(box, [f"exec 3<> {box.outside}/fifo"], "--read", box.outside)


@needs_landlock
def test_landlock_refuses_a_tree_that_it_cannot_guard(box):
    box.write("~/.docker/config.json", "token")
    for flag, tree in (("--read", box.root), ("--write", box.path("~/.docker"))):
        result = box.run("touch ran", *LANDLOCK, flag, tree)
        assert result.returncode in (125, 126) and "cannot grant" in result.stderr
    assert not box.path("ran").exists()


@needs_landlock
def test_landlock_closes_env_files_while_only_reading(each_box):
    box = each_box
    box.write(".env", "TOKEN=1")
    box.write("readme", "text")
    flags = (*LANDLOCK, "--mode", "read-only")
    assert works(box, "cat readme", *flags) == "text"
    assert_stopped(box, ["cat .env", "echo x > readme"], *flags)


@needs_landlock
def test_landlock_creates_a_granted_file_only_if_it_is_written(each_box):
    box = each_box
    used, unused = box.outside / "a/used", box.outside / "b/unused"
    works(box, f"echo x > {used}; ! touch {used}2", *LANDLOCK, "--write", used, "--write", unused)
    assert sorted(box.outside.rglob("*")) == [used.parent, used]
