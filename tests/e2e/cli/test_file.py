"""`bailiff file`: the path rules, atomic writes, and links that change meanwhile."""

import contextlib
import os
import resource
import threading

CONTAINED = "autonomy: contained\n"


def write(box, path, content="new", **options):
    return box.bailiff("file", "write", "--wait", 0, path, input=content, **options)


def test_bytes_pass_unchanged_and_the_mode_is_kept(each_box):
    box = each_box
    box.configure(CONTAINED)
    content = bytes(range(256)) * 300
    script = box.write("run", "old", mode=0o750)
    for name in ["run", "made/on/the way"]:
        assert write(box, name, content, text=False).returncode == 0
        assert box.bailiff("file", "read", name, text=False).stdout == content
    assert script.stat().st_mode & 0o777 == 0o750
    assert box.bailiff("file", "list").stdout == "made/\nrun\n"
    rows = box.json("audit")
    assert [row["risk"] for row in rows] == ["caution", "safe", "caution", "safe", "safe"]
    assert {row["outcome"] for row in rows} == {"success"}


def test_a_write_asks_and_can_be_granted(each_box):
    box = each_box
    with box.write("~/content", "one").open() as content:
        child = box.start("file", "write", "a", stdin=content)
    [request] = box.pending()
    assert request["diff"] == [{"op": "+", "kind": "write", "value": str(box.path("a"))}]
    assert not box.path("a").exists()
    box.bailiff("approve", request["id"], "--scope", "session")
    assert box.finish(child).returncode == 0
    assert box.path("a").read_text() == "one"
    assert write(box, "b").returncode == 0
    assert write(box, ".claude/settings.json").returncode == 1
    assert write(box, "c", env={"BAILIFF_SESSION": "other"}).returncode == 1


def test_refusals_ask_nothing_and_are_recorded(each_box):
    box = each_box
    shared = box.write("~/shared/x", "open")
    box.configure("paths: {allow: [~/shared, ~/.ssh], deny: ['**/*.pem']}\n")
    closed = [box.write(name, "old") for name in ["~/.ssh/id", ".env", "k.pem", "~/project-2/x"]]
    os.symlink(closed[0], box.path("link"))
    box.write("a", "old")
    unreadable = [*closed, "link", "../project/a", "/etc/hosts", box.state / "config.yaml"]
    unwritable = [*unreadable, shared, ".git/HEAD", "sub/.git/x", ".bailiff.yaml", ".codex/x"]
    tries = [("read", name) for name in unreadable] + [("write", name) for name in unwritable]
    for operation, name in [*tries, ("list", "~/.ssh"), ("list", "/")]:
        result = box.bailiff("file", operation, name, input="new")
        assert (result.returncode, result.stdout) == (1, ""), result
    assert [row["outcome"] for row in box.json("audit")] == ["denied"] * (len(tries) + 2)
    assert {path.read_text() for path in closed} == {"old"}
    assert box.bailiff("file", "read", shared).stdout == "open"


def test_rules_autonomy_and_a_wide_workspace_apply(box):
    box.write("a")
    box.write("b")
    read = ("file", "read", "--wait", 0)
    box.bailiff(*read, "--workspace", box.home, "a")
    box.configure("rules: [{prefix: [bailiff, file, read, a], action: deny}]\n")
    box.bailiff(*read, "a")
    box.bailiff(*read, "b")
    box.configure("autonomy: strict\n")
    box.bailiff(*read, "b")
    assert [row["decision"] for row in box.json("audit")] == ["escalate", "deny", "allow", "ask"]


def test_limits_lose_nothing(each_box):
    box = each_box
    box.configure(CONTAINED + "paths: {max_file_size: 2MB}\n")
    most = 2 * 1024 * 1024
    box.write("big", "x" * (most + 1))
    assert write(box, "a", "x" * most).returncode == 0
    assert "max_file_size" in write(box, "a", "y" * (most + 1)).stderr
    result = box.bailiff("file", "read", "big")
    assert (result.returncode, result.stdout) == (1, "")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most // 2, most // 2))

    for name in ["a", "new/deep/b"]:
        assert "cannot write" in write(box, name, "y" * most, preexec_fn=little_room).stderr
    assert box.bailiff("file", "read", "a").stdout == "x" * most
    assert sorted(os.listdir(box.workspace)) == ["a", "big"]


def test_only_regular_files_and_no_closed_hard_link(each_box):
    box = each_box
    box.configure(CONTAINED)
    os.mkfifo(box.path("pipe"))
    assert "not a regular file" in box.bailiff("file", "read", "pipe").stderr
    assert "not a regular file" in write(box, "pipe").stderr
    for number, name in enumerate(["~/.ssh/id", "sub/.env", box.state / "config.yaml"]):
        original = box.write(name, CONTAINED, mode=0o600)
        os.link(original, box.path(number))
        assert "hard link" in box.bailiff("file", "read", number).stderr
        # A write replaces the name, but in the workspace each name of a secret file is closed.
        assert write(box, number).returncode == (name == "sub/.env")
        assert original.read_text() == CONTAINED
    os.link(box.write("~/store/x", "package"), box.path("installed"))
    assert box.bailiff("file", "read", "installed").stdout == "package"


def test_list_escapes_names_and_follows_nothing(box):
    box.write("a\x1b[2J\nb", "12")
    box.write(".env", "secret")
    os.symlink(box.outside, box.path("link"))
    assert box.bailiff("file", "list", ".").stdout == ".env\na\\x1b[2J\\nb\nlink\n"
    assert box.json("file", "list", ".") == [
        {"name": ".env", "type": "file", "size": None},
        {"name": "a\x1b[2J\nb", "type": "file", "size": 2},
        {"name": "link", "type": "link", "size": None},
    ]


def test_a_link_swapped_in_while_a_write_waits(each_box):
    box = each_box
    victim = box.write(box.outside / "x", "old")
    for name, swapped, target in [("d/x", "d", box.outside), ("x", "x", victim)]:
        child = box.start("file", "write", name)
        [request] = box.pending()
        os.symlink(target, box.path(swapped))
        box.bailiff("approve", request["id"])
        assert box.finish(child).returncode == 1
        assert victim.read_text() == "old"


def test_a_link_swapped_in_a_tight_loop(each_box):
    box = each_box
    box.configure(CONTAINED)
    victim = box.write(box.outside / "x", "outside")
    box.write("real/x", "inside")
    os.symlink(box.outside, box.path("link"))
    done = threading.Event()

    def swap():
        while not done.is_set():
            for name in ["real", "link"]:
                try:
                    os.rename(box.path(name), box.path("d"))
                    os.rename(box.path("d"), box.path(name))
                except OSError:  # a write has made the directory, and may remove it again
                    with contextlib.suppress(OSError):
                        os.rename(box.path("d"), box.path(f"made-{os.urandom(8).hex()}"))

    swapper = threading.Thread(target=swap)
    swapper.start()
    try:
        for _ in range(40):
            assert box.bailiff("file", "read", "d/x").stdout != "outside"
            write(box, "d/x", "inside")
    finally:
        done.set()
        swapper.join()
    assert (os.listdir(box.outside), victim.read_text()) == (["x"], "outside")


def test_the_requesters_directory_is_no_need(box):
    path = box.write("a", "text")
    read = ("file", "read", "--wait", 0, "--workspace", box.workspace, path)
    assert box.bailiff(*read, cwd=box.outside).stdout == "text"
