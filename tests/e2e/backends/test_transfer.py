"""What goes to a copy of the workspace, and what is let back in. `openshell` is the carrier."""

import gzip
import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
from openshell_box import remote, script, use
from providers.openshell import sent

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n"


def entry(name, kind=tarfile.REGTYPE, content=b"", link="", mode=0o644):
    member = tarfile.TarInfo(name)
    member.type, member.size, member.linkname, member.mode = kind, len(content), str(link), mode
    return member, io.BytesIO(content)


def directory(name):
    return entry(name, tarfile.DIRTYPE, mode=0o755)


def archive(*entries, form=tarfile.PAX_FORMAT):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=form) as writer:
        for member, content in entries:
            writer.addfile(member, content)
    return packed.getvalue()


def names(box):
    return sorted(str(path.relative_to(box.workspace)) for path in box.workspace.rglob("*"))


def test_no_secret_is_sent(box):
    box.shell("git init -q . && git remote add origin https://me:hunter2@git.example.test/a.git")
    box.shell("git remote add other ssh://git@git.example.test/a.git")
    box.shell("git config http.extraHeader 'Authorization: Bearer hunter2'")
    for name in ".env", "a/b/.env.local", "a/.ssh/config", "a/id_rsa", "denied/x", "real-env":
        box.write(name, "hunter2")
    box.write("a/deploy", KEY)
    box.write("a/.npmrc", "//packages.example.test/:_authToken=hunter2")
    box.write(".env.example", "plain")
    box.write(".npmrc", "fund=false")
    box.path("a/.env").symlink_to("../real-env")
    os.link(box.path(".env"), box.path("second-name"))
    box.path("out").symlink_to(box.write(box.outside / "far/file", "hunter2").parent)
    box.env["BAILIFF_HOME"] = str(box.path("state"))
    box.state = box.path("state")
    gateway = remote(box, paths={"deny": ["denied"]})
    config = box.path(".git/config").read_text()

    result = script(box, "git remote -v; rm -r a")
    assert "https://git.example.test/a.git" in result.stdout, result
    assert "ssh://git@git.example.test/a.git" in result.stdout
    assert b"hunter2" not in (gateway / "uploaded/bailiff/sent.tar").read_bytes()
    plain = {name for name in sent(box) if not name.startswith(".git/")}
    assert plain == {".env.example", ".npmrc", "script"}
    assert "not brought back" not in result.stderr
    assert box.path(".git/config").read_text() == config
    assert box.path("a/b/.env.local").exists() and box.path("a/deploy").read_text() == KEY


@pytest.mark.parametrize("tools", ["gnu", "busybox"])
def test_every_kind_of_change_comes_back(each_box, tools):
    box = each_box
    remote(box)
    if tools == "busybox":
        if not shutil.which("busybox"):
            pytest.skip("busybox is not installed")
        applets = box.mkdir(box.outside / "applets")
        subprocess.run(["busybox", "--install", "-s", applets], check=True)
        box.env["STAND_IN_PATH"] = str(applets)
    long = "/".join(["é " + "n" * 90] * 3)
    for name in "same", "edited", "tool", "gone/deep/file", "was-file", "was-tree/x", f"{long}/a":
        box.write(name, "one\n")
    box.write("sealed/file")
    box.shell(f"ln -s '{long}/a' link; ln -s gone was-link; chmod 555 sealed; : >\"$(printf '\\n\\377')\"")
    untouched = box.path("same").stat().st_ctime_ns
    box.write(
        "script",
        f"""#!/bin/sh -e
        echo two >edited; chmod 755 tool; rm -r gone was-file was-tree was-link; cp link '{long}/b'
        mkdir was-file was-link empty; echo >was-file/x; echo >was-link/x; echo file >was-tree
        ln edited hard; ln -s '{long}/b' soft; echo locked >locked; chmod 0 locked""",
        mode=0o755,
    )
    result = box.bailiff("run", "--", "./script")
    assert (result.returncode, result.stderr) == (0, "")
    texts = {"edited": "two\n", "hard": "two\n", "soft": "one\n", "was-tree": "file\n"}
    texts |= {"was-file/x": "\n", "was-link/x": "\n", "locked": "locked\n"}
    assert {name: box.path(name).read_text() for name in texts} == texts
    assert box.path("tool").stat().st_mode & 0o777 == 0o755
    assert box.path("sealed").stat().st_mode & 0o777 == 0o555
    assert box.path("empty").is_dir() and not box.path("gone").exists()
    assert box.path("soft").is_symlink() and not box.path("was-link").is_symlink()
    assert box.path("\n\udcff").exists()
    assert box.path("same").stat().st_ctime_ns == untouched
    assert box.path("edited").stat().st_mtime_ns > untouched
    assert not list(box.state.glob("scratch/*")) and not list(box.state.glob("saved/[0-9]*"))


def test_a_hostile_archive_reaches_only_what_is_granted(box):
    gateway = remote(box, paths={"deny": ["denied"]})
    box.write(".env", "mine")
    box.write("key", KEY)
    box.write("settings/settings.json", "mine")
    box.path(".claude").symlink_to("settings")
    victim = box.write(box.outside / "victim", "mine")
    refused = [
        entry("../escaped"),
        entry(f"{box.outside}/absolute"),
        entry("door/through"),
        entry("hard", tarfile.LNKTYPE, link=victim),
        entry("device", tarfile.CHRTYPE),
        entry(".env", content=b"theirs"),
        entry("key", content=b"theirs"),
        entry("sub/.git", content=b"gitdir: elsewhere"),
        entry("settings/settings.json", content=b"theirs"),
        entry("denied"),
        directory(".git"),
        directory(".Codex"),
    ]
    allowed = [directory("sub"), entry("door", tarfile.SYMTYPE, link=box.outside)]
    allowed += [directory("settings"), entry(".claude", tarfile.SYMTYPE, link="settings")]
    allowed += [entry("setuid", content=b"x", mode=0o6755)]
    (gateway / "returned.tar").write_bytes(archive(*allowed, *refused, entry(".git/config")))

    result = script(box, "true")
    assert result.returncode == 0, result
    [note] = [line for line in result.stderr.splitlines() if "not brought back" in line]
    assert set(note.split(": ")[-1].split(", ")) == {member.name for member, _ in refused}
    kept = [".claude", ".env", "door", "key", "settings", "settings/settings.json", "setuid", "sub"]
    assert names(box) == kept
    assert {path.read_text() for path in (victim, box.path(".env"), box.path(kept[5]))} == {"mine"}
    assert box.path("key").read_text() == KEY
    assert box.path("setuid").stat().st_mode & 0o7777 == 0o755
    assert not list(box.root.rglob("escaped"))
    assert sorted(path.name for path in box.outside.iterdir()) == ["gateway", "victim"]


def bomb():
    copies = [entry(f"copy{n}", tarfile.LNKTYPE, link="big") for n in range(1100)]
    return archive(entry("big", content=bytes(1 << 20)), *copies)


def two_files():
    """The second header is at byte 1024, and the end marker at 2048."""
    return archive(entry("new", content=b"x"), entry("other", content=b"y"))


def overwritten(packed, offset, patch):
    return packed[:offset] + patch + packed[offset + len(patch) :]


def sparse(*options):
    with tempfile.TemporaryDirectory() as tree:
        Path(tree, "holes").write_bytes(b"start")
        os.truncate(Path(tree, "holes"), 1 << 20)
        return subprocess.check_output(["tar", "-cS", *options, "-C", tree, "holes"])


def crowd():
    return entry("new")[0].tobuf() * 200_002 + bytes(1024)


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda: archive(entry("new"), entry("x", content=bytes(9000)))[:4096], "cut short"),
        (lambda: archive(entry("new"), entry("./new")), "new twice"),
        (bomb, "unpacks to more than 1024 MB"),
        *[(lambda n=n: two_files()[:n], "cut short") for n in (9, 600, 1024, 2048, 2560)],
        (lambda: two_files()[:1100], "cut short at byte 1024"),
        (lambda: overwritten(two_files(), 1024, bytes(512)), "no tar header at byte 1024"),
        (lambda: overwritten(two_files(), 1024, b"O"), "no tar header at byte 1024"),
        (lambda: gzip.compress(two_files(), compresslevel=0), "no tar header at byte 0"),
        (lambda: overwritten(archive(entry("n" * 200)), 512, b"999"), "extended"),
        (lambda: sparse("--format=gnu"), "sparse"),
        (lambda: sparse("--format=pax"), "sparse"),
        (lambda: sparse("--format=pax", "--sparse-version=0.0"), "sparse"),
        (lambda: archive(entry("n" * 4001)), "a name is too long"),
        (lambda: archive(entry("new", tarfile.SYMTYPE, link="n" * 4001)), "a name is too long"),
        (crowd, "more than 200000 entries"),
    ],
)
def test_a_bad_archive_changes_nothing(box, make, cause):
    (remote(box) / "returned.tar").write_bytes(make())
    result = script(box, "true")
    assert result.returncode == 125 and cause in result.stderr, result
    assert names(box) == ["script"]


ODD_NAMES = ["\udcff\udcfe", "é", "e\u0301", "._x", "x", "a\\b", "\udce9" * 255]


@pytest.mark.parametrize("form", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_names_come_back_byte_for_byte(box, form):
    entries = [entry(name, content=os.fsencode(name)) for name in ODD_NAMES]
    for number, name in enumerate(ODD_NAMES):
        entries.append(entry(f"soft{number}", tarfile.SYMTYPE, link=name))
        entries.append(entry(f"hard{number}", tarfile.LNKTYPE, link=name))
    entries[0][0].mtime = -(1 << 62)
    nowhere = [entry("no-hard", tarfile.LNKTYPE), entry("no-soft", tarfile.SYMTYPE)]
    (remote(box) / "returned.tar").write_bytes(archive(*entries, *nowhere, form=form))
    result = script(box, "true")
    assert result.returncode == 0 and result.stderr.endswith(": no-hard, no-soft\n"), result
    assert names(box) == sorted(member.name for member, _ in entries)
    for number, name in enumerate(ODD_NAMES):
        assert os.readlink(box.path(f"soft{number}")) == name
        assert box.path(f"hard{number}").read_bytes() == os.fsencode(name)


def test_odd_and_very_long_names_go_out_and_come_back(box):
    remote(box)
    deep = "/".join(["\udcff" * 250] * 12)
    paths = [*ODD_NAMES, "n" * 99, "n" * 100, "n" * 101, "d" * 99 + "/x", f"{deep}/x"]
    for path in paths:
        box.write(path, "one\n")
    box.path("link").symlink_to(deep)
    before = names(box)
    result = script(box, "cp -P link copy; find . -type f ! -name script -exec sed -i s/one/two/ {} +")
    assert (result.returncode, result.stderr) == (0, "")
    assert {box.path(path).read_text() for path in paths} == {"two\n"}
    assert names(box) == sorted([*before, "copy", "script"])
    assert os.readlink(box.path("copy")) == deep


def test_git_needs_its_grant(box):
    remote(box)
    box.shell("git init -q .")
    box.write("file", "one")
    result = script(box, "git add file; git -c user.name=a -c user.email=a@b commit -qm hidden")
    assert "not brought back" in result.stderr and not box.shell("git rev-list --all")


def test_a_tool_is_sent_only_its_file(box):
    remote(box)
    box.write("data/bound", "one\n")
    box.write("data/other", "one\n")
    manifest = {
        "name": "append",
        "description": "Add a line, and a file beside it",
        "command": ["sh", "-c", 'echo two >>"$0"; echo >"$0.new"', "{{file}}"],
        "base_preset": "file_processor",
        "parameter_bindings": {
            "file": {"capability": "filesystem.read_write", "validation": "is_file", "mapping": "single"}
        },
    }
    added = box.bailiff("tool", "add", box.write(box.outside / "tool.yaml", json.dumps(manifest)))
    assert added.returncode == 0, added
    assert box.bailiff("tool", "approve", "append").returncode == 0
    child = box.start("tool", "run", "append", "-p", "file=data/bound")
    box.approve_if_asked(child)
    result = box.finish(child)
    assert "may not write them: data/bound.new" in result.stderr, result
    assert set(sent(box)) == {"data/bound"}
    assert names(box) == ["data", "data/bound", "data/other"]
    assert box.path("data/bound").read_text() == "one\ntwo\n"


def test_git_commits_in_a_mirror(each_box):
    box = each_box
    use(box, {"mode": "mirror"})
    box.write("file")
    for line in "git init -q .", "git add file && git commit -qm first":
        result = box.run(line)
        assert result.returncode == 0 and "not brought back" not in result.stderr, result
    assert box.shell("git fsck && git status -s && git log --format=%s") == "first\n"


@pytest.mark.parametrize("edited", ["theirs", "other"])
def test_what_the_owner_changed_meanwhile_stays(box, edited):
    use(box, {"mode": "mirror"})
    box.write("theirs", "one")
    box.write("other", "one")
    box.write("tree/old")
    line = "echo ready; read go; echo command >theirs; echo >new; rm -r tree"
    child = box.start("run", "-c", line, stdin=subprocess.PIPE)
    assert child.stdout.readline() == "ready\n"
    box.write(edited, "two")
    box.write("tree/fresh")
    result = box.finish(child, "\n")
    assert box.path(edited).read_text() == "two" and box.path("tree/fresh").exists()
    landed = edited == "other"
    assert (box.path("new").exists(), box.path("tree/old").exists()) == (landed, not landed)
    assert result.returncode == (0 if landed else 125), result
    if not landed:
        assert "theirs was changed here while the command ran" in result.stderr
        with tarfile.open(Path(result.stderr.split(" for a week in ")[1].split()[0])) as kept:
            assert kept.extractfile("./theirs").read() == b"command\n"


def test_a_workspace_over_the_limit_is_not_sent(box):
    gateway = remote(box)
    os.truncate(box.write("huge"), 2 << 30)
    result = script(box, "true")
    assert result.returncode == 125 and "too large to copy" in result.stderr, result
    assert "create" not in (gateway / "calls").read_text()


def test_access_that_a_copy_cannot_give_is_refused(box):
    use(box, {"mode": "mirror"})
    box.write(".env")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(box.outside / "socket"))
    for flags, cause in [
        (["--read", box.outside], "only the workspace is copied"),
        (["--read", ".env"], "never copied"),
        (["--listen", "8080"], "cannot listen"),
        (["--socket", box.outside / "socket"], "cannot reach the socket"),
    ]:
        result = box.bailiff("run", "--wait", "0", *flags, "-c", "echo ran")
        assert result.stdout == "" and cause in result.stderr, result
