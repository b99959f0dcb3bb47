"""`bailiff preview`: what the command gets, what stays untouched, and what the owner is told."""

import json
import os
import pty
import shlex
import signal
import socket

import pytest
from box import ORDINARY_UID, Box, eventually

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to set this up")


def preview(box, line, *flags, **options):
    (result,) = box.json("preview", *flags, "-c", line, **options)
    return result


def changes(result):
    return {change["path"]: change["change"] for change in result["changes"]}


def notes(result):
    return "\n".join(result["notes"])


def snapshot(tree):
    return {
        path: (path.lstat().st_mode, path.lstat().st_ctime_ns, path.is_file() and path.read_bytes())
        for path in [tree, *tree.rglob("*")]
    }


def make_repository(box):
    box.write("src/a", "one\n")
    box.shell("git init -q && git add -A && git commit -qm first")


def test_shows_the_changes_and_makes_none(each_box):
    box = each_box
    box.write("edited", "one\ntwo\n")
    box.write("gone", "x\n")
    before = snapshot(box.workspace)
    line = "sed -i s/two/2/ edited; rm gone; echo new > added; echo out; echo err >&2; exit 3"
    result = preview(box, line)
    assert changes(result) == {"added": "added", "edited": "modified", "gone": "deleted"}
    assert (result["exit_code"], result["stdout"], result["stderr"]) == (3, "out\n", "err\n")
    assert [(c["lines_added"], c["lines_removed"]) for c in result["changes"]] == [
        (1, 0),
        (1, 1),
        (0, 1),
    ]
    assert result["notes"] == []
    assert snapshot(box.workspace) == before
    (record,) = box.json("audit")
    assert (record["id"], record["exit_code"], record["outcome"]) == (result["id"], 3, "success")
    assert record["capabilities"]["preview"] and record["reasons"] == ["preview"]
    assert not any((box.state / "scratch").iterdir())


def test_prints_a_diff_coloured_only_on_a_terminal(box):
    box.write("a", "old\n")
    argv = ["preview", "--", "sh", "-c", r"cat > a; printf '\033[31mloud\n'"]
    plain = box.bailiff(*argv, input="new\n")
    assert plain.returncode == 0 and "\n-old\n+new\n" in plain.stdout, plain
    assert "loud" in plain.stdout and "\033" not in plain.stdout
    assert "bailiff apply 1" in plain.stderr
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        assert box.bailiff(*argv, input="new\n", stdout=terminal).returncode == 0
        shown = b""
        while b"+new" not in shown:
            shown += screen.read(4096)
    assert b"\033[31m-old" in shown and b"\033[32m+new" in shown


def test_sees_the_sessions_tmp_and_the_caches_but_leaves_them_alone(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    box.write("setup", "echo 'echo made > made' > /tmp/script; echo old > ~/.cache/entry\n")
    box.write("work", "sh /tmp/script; cat ~/.cache/entry; rm /tmp/script ~/.cache/entry; >/tmp/n")
    box.write("look", "ls /tmp; cat ~/.cache/entry")
    assert box.run("sh setup").returncode == 0
    result = preview(box, "sh work")
    assert (result["exit_code"], result["stdout"], result["stderr"]) == (0, "old\n", "")
    assert changes(result) == {"made": "added"}
    assert box.run("sh look").stdout == "script\nold\n"


def test_says_that_writes_to_tmp_are_dropped(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    dropped = "its writes to /tmp are dropped, and will not be applied: /tmp/"
    assert preview(box, "mkdir /tmp/d; echo > /tmp/d/new")["notes"] == [dropped + "d"]
    assert box.run("echo > /tmp/kept").returncode == 0
    assert preview(box, "rm /tmp/kept")["notes"] == [dropped + "kept"]
    assert preview(box, "cat /tmp/kept > /tmp/brief; rm /tmp/brief")["notes"] == []


def test_a_workspace_in_tmp_is_no_write_to_tmp(binary):
    with Box(binary, parent="/tmp") as box:
        result = preview(box, "touch new")
        assert changes(result) == {"new": "added"} and result["notes"] == []


def test_sees_package_caches_through_all_their_layers(each_box):
    box = each_box
    box.configure("autonomy: contained\n")
    owners = box.write("~/.cache/pip/owners", "1\n")
    box.write("setup", "echo 2 > ~/.cache/pip/private")
    box.write("work", "cd ~/.cache/pip && cat * && rm private && echo 3 > owners")
    assert box.run("sh setup").returncode == 0
    for _ in range(2):
        result = preview(box, "sh work")
        assert (result["exit_code"], result["stdout"]) == (0, "1\n2\n")
    assert owners.read_text() == "1\n"


def test_reaches_no_socket_of_the_hosts(box):
    box.write("probe.py", "import socket\nsocket.socket(socket.AF_UNIX).connect('door')\n")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(box.path("door")))
        server.listen()
        result = preview(box, "python3 probe.py", "--socket", "door")
        assert result["exit_code"] == 1 and f"socket {box.path('door')}" in notes(result)
        assert box.run("python3 probe.py", "--socket", "door").returncode == 0


def test_gets_nothing_beyond_the_workspace(each_box):
    box = each_box
    readable = box.write(box.outside / "readable", "outside text\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        box.write(
            "probe",
            f"cat {readable}; echo x > {box.outside}/written; echo v=$WITHHELD\n"
            f"(: > /dev/tcp/127.0.0.1/{port}) && echo connected; true\n",
        )
        flags = ["--write", box.outside, "--net", f"localhost:{port}", "--env", "WITHHELD"]
        environment = {"WITHHELD": "seen"}
        for asked in (flags, ["--mode", "danger-full-access"]):
            result = preview(box, "bash probe", *asked, env=environment)
            assert result["stdout"] == "v=\n"
            assert str(asked[1]) in result["notes"][0]
            assert f"connecting to localhost:{port}" in notes(result)
            assert f"reading {readable}" in notes(result)
        assert not (box.outside / "written").exists()
        assert len(box.json("audit")) == 2  # and no question
        control = box.run("bash probe", *flags, env=environment)
    assert control.stdout == "outside text\nv=seen\nconnected\n"
    assert (box.outside / "written").exists()


def test_secrets_stay_closed_even_when_named(each_box):
    box = each_box
    box.configure(f"paths: {{deny: ['{box.workspace}/private']}}\n")
    for name in (".env", "~/.ssh/id_test", "private/key"):
        box.write(name, "hidden-value\n")
    box.write("probe", "cat .env ~/.ssh/id_test private/key; cp .env copy; mv private public")
    assert box.shell("cat .env ~/.ssh/id_test private/key").count("hidden-value") == 3
    result = box.bailiff("preview", "--read", ".env", "-c", "cat ~/.ssh/id_test; sh probe")
    assert result.returncode == 0 and "hidden-value" not in result.stdout + result.stderr
    assert f"read {box.workspace}/.env" in result.stdout


def test_a_preview_that_would_open_a_secret_is_not_kept(box):
    make_repository(box)
    box.write(".env", "hidden-value\n")
    assert preview(box, "touch new; git add -A")["exit_code"] == 0
    blob = box.shell("git rev-parse HEAD:src/a").strip()
    result = box.bailiff("preview", "-c", f"git update-index --add --cacheinfo 100644,{blob},.env")
    assert result.returncode == 1 and ".env in git's index" in result.stderr
    assert [path.name for path in box.state.glob("previews/*")] == ["1"]


def test_protected_names_are_marked(each_box):
    box = each_box
    make_repository(box)
    box.write(".claude/settings.json", "{}\n")
    box.write("sneak", "mkdir .cursor; echo x > .cursor/rules; echo x > .git/hooks/post-commit")
    before = snapshot(box.workspace)
    named = preview(box, "echo x > .git/hooks/pre-commit; sed -i s/}/1}/ .claude/settings.json")
    assert changes(named) == {".git/hooks/pre-commit": "added", ".claude/settings.json": "modified"}
    created = preview(box, "sh sneak")
    assert changes(created) == {".cursor": "added", ".cursor/rules": "added"}
    assert all(change["protected"] for change in named["changes"] + created["changes"])
    assert snapshot(box.workspace) == before


def test_git_directories_do_not_change(each_box):
    box = each_box
    make_repository(box)
    box.shell("git worktree add -q ../linked")
    before = snapshot(box.workspace)
    line = "echo two >> src/a && git commit -qam second"
    committed = preview(box, line)
    assert committed["exit_code"] == 0 and changes(committed)[".git/index"] == "modified"
    linked = preview(box, line, cwd=box.home / "linked")
    assert changes(linked) == {"src/a": "modified"}
    assert linked["exit_code"] != 0 and f"write {box.workspace}/.git" in notes(linked)
    assert snapshot(box.workspace) == before


def test_a_denied_command_is_not_previewed(box):
    box.configure("rules: [{prefix: [touch], action: deny}]\n")
    result = box.bailiff("preview", "--json", "-c", "echo ran; touch x")
    assert result.returncode == 126 and "not previewed" in result.stderr
    assert json.loads(result.stdout)["stdout"] == ""
    assert box.json("audit")[0]["outcome"] == "denied"
    assert not (box.state / "previews").exists()


@pytest.mark.parametrize("backend", ["local", "landlock"])
def test_a_backend_without_overlays_says_so(box, backend):
    box.configure(f"backend: {backend}\n")
    result = box.bailiff("preview", "-c", "touch x")
    assert result.returncode == 1 and f"{backend} backend has no overlays" in result.stderr
    assert not box.path("x").exists()


def test_the_home_directory_is_not_opened(box):
    result = box.bailiff("preview", "-c", "ls", cwd=box.home)
    assert (result.returncode, result.stdout) == (1, "")
    assert "holds the home directory" in result.stderr


def test_says_when_a_directory_could_not_be_renamed(each_box):
    make_repository(each_box)
    assert "cannot rename an existing directory" in notes(preview(each_box, "git mv src lib"))
    moved = preview(each_box, "mv src lib")
    assert changes(moved)["lib/a"] == "added" and moved["notes"] == []


def test_says_when_hard_links_split(each_box):
    each_box.shell("mkdir d; echo old > d/a; ln d/a b")
    result = preview(each_box, "echo new > d/a; cat b")
    assert result["stdout"] == "old\n"
    assert "hard links split" in notes(result) and notes(result).endswith("d/a")


@needs_root
def test_says_when_a_file_is_of_another_group(each_box):
    os.chown(each_box.write("shared", "old\n"), -1, ORDINARY_UID - 1)
    result = preview(each_box, "echo new > shared")
    assert result["exit_code"] != 0 and "another group or owner" in notes(result)
    each_box.shell("echo new > shared")


def test_odd_workspace_name_with_the_state_inside(binary):
    with Box(binary, workspace_name="a b,upperdir=c:d\\e") as box:
        box.state = box.workspace / "state"
        box.env["BAILIFF_HOME"] = str(box.state)
        box.configure("autonomy: contained\n")
        box.write("probe", "cat /tmp/kept > new; ls state || echo closed; rm -rf state")
        assert box.run("echo kept > /tmp/kept").returncode == 0
        result = preview(box, "sh probe")
        assert changes(result) == {"new": "added"} and result["stdout"] == "closed\n"
        assert result["changes"][0]["lines_added"] == 1


def preview_with_mount(box, kind, point):
    """The mount exists only in a namespace of its own."""
    line = f"mount -t {kind} none {shlex.quote(str(point))} && bailiff preview -c 'touch x'"
    return box.execute(["unshare", "--mount", "sh", "-c", line])


@needs_root
def test_a_mount_inside_the_workspace_is_named(box):
    result = preview_with_mount(box, "tmpfs", box.mkdir("a volume"))
    assert result.returncode == 1 and "a volume is a mount inside" in result.stderr
    assert preview_with_mount(box, "tmpfs", box.workspace).returncode == 0


@needs_root
def test_a_state_directory_without_attributes_is_named(box):
    result = preview_with_mount(box, "ramfs -o mode=700", box.mkdir(box.state))
    assert result.returncode == 1 and "without user extended attributes" in result.stderr
    assert not box.path("x").exists()


def test_a_timeout_still_shows_what_was_done(box):
    result = preview(box, "touch early; sleep 60", "--timeout", "1")
    assert result["timed_out"] and changes(result) == {"early": "added"}


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_an_unfinished_preview_leaves_nothing(each_box, end):
    box = each_box
    child = box.start("preview", "-c", "touch begun; sleep 60")
    eventually(lambda: list(box.state.glob("previews/*/*/begun")), "the command")
    if end == "kill":
        child.send_signal(signal.SIGKILL)
    else:
        assert box.bailiff("stop", 1).returncode == 0
    assert box.finish(child).returncode != 0

    def is_clean():
        assert box.json("audit")[0]["outcome"] in ("running", "interrupted")
        return not [*box.state.glob("previews/*"), *box.state.glob("scratch/*")]

    eventually(is_clean, "the sweep")
    assert not box.path("begun").exists()
