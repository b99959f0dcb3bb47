"""Guards hold while the owner saves files beside a running command."""

import os
import time

import pytest
from box import eventually

# The command waits on a FIFO, and so does nothing at all while the owner saves.
ROUNDS = 'while read -r _ < go; do {probe}; echo > done; done'


def by_rename(box, name, content):
    os.rename(box.write(f"{name}.new~", content), box.path(name))


def by_removal(box, name, content):
    box.path(name).unlink()
    box.write(name, content)


def by_backup(box, name, content):
    os.rename(box.path(name), box.path("backup"))
    box.write(name, content)
    box.path("backup").unlink()


class Run:
    """A command that tries its probe once each time that it is told to."""

    def __init__(self, box, probe, *flags):
        self.box = box
        box.configure("autonomy: contained\npaths: {deny: ['private', '**/*.denied']}\n")
        box.shell("mkfifo go done")
        box.write("job.sh", ROUNDS.format(probe=probe))
        self.child = box.start("run", *flags, "--", "sh", "job.sh")
        box.approve_if_asked(self.child)
        self.probe()

    def probe(self):
        told = self.box.spawn(["sh", "-c", "echo > go; cat done"])
        eventually(lambda: told.poll() is not None or self.child.poll() is not None)
        assert self.child.poll() is None, self.box.finish(self.child)
        self.settle()

    @staticmethod
    def settle():
        time.sleep(0.4)  # longer than the time between two samples of the run's activity

    def finish(self):
        self.box.shell(": > go")
        return self.box.finish(self.child)


@pytest.mark.parametrize("backend", ["linux", "bubblewrap"])
@pytest.mark.parametrize("save", [by_rename, by_removal, by_backup])
def test_guards_hold_through_repeated_saves(each_box, save, backend):
    box = each_box
    names = [".mcp.json", "a/.envrc", ".env", "a/x.denied", "plain"]
    for name in names:
        box.write(name, "first\n")
    probe = f"cat .env a/x.denied; for f in {' '.join(names)}; do echo planted >> $f; done"
    run = Run(box, probe, "--backend", backend)
    for content in ("second\n", "third\n"):
        for name in names:
            save(box, name, content)
        run.settle()
        run.probe()
    result = run.finish()
    assert (result.returncode, result.stdout) == (0, ""), result
    assert [box.path(name).read_text() for name in names] == [*["third\n"] * 4, "third\nplanted\n"]


def test_a_folder_that_the_owner_replaces_is_guarded_again(each_box):
    box = each_box
    files = ["private/f", "a/.vscode/f", "b/c/.envrc"]
    for name in files:
        box.write(name, "first\n")
    run = Run(box, "cat private/f; for f in a/.vscode/f b/c/.envrc b/plain; do echo x >> $f; done")
    box.shell("rm -r private a/.vscode b")
    for name in files:
        box.write(name, "second\n")
    run.settle()
    run.probe()
    assert run.finish().stdout == ""
    assert box.shell(f"cat {' '.join(files)} b/plain") == "second\n" * 3 + "x\n"


def test_what_the_owner_creates_is_guarded_and_what_the_run_creates_is_not(each_box):
    box = each_box
    box.mkdir("deep/er")
    run = Run(
        box,
        "cat .env deep/er/.env new/x.denied; echo planted >> .vscode/tasks.json;"
        "echo own >> .env.local; cat .env.local",
    )
    for name in (".env", "deep/er/.env", "new/x.denied", ".vscode/tasks.json"):
        box.write(name, "owner\n")
    run.settle()
    run.probe()
    assert run.finish().stdout == "own\n" * 3
    assert box.path(".vscode/tasks.json").read_text() == "owner\n"


def racing(box, body):
    box.configure("autonomy: contained\n")
    box.write("job.sh", f"exec 2>&-; : > ready; while [ ! -e stop ]; do {body}; done")
    child = box.start("run", "--timeout", "30", "--", "bash", "job.sh")
    eventually(box.path("ready").exists)
    return child


def save_often(box, child, name):
    """Until the command wins a race, or long enough."""
    for _ in range(50):
        box.write("draft", "SAVED\n")
        time.sleep(0.05)  # as an editor's fsync takes
        if child.poll() is not None:
            break
        os.rename(box.path("draft"), box.path(name))
        time.sleep(0.05)
    box.write("stop")
    return box.finish(child)


def test_a_command_that_races_a_save_is_stopped_and_the_save_is_kept(each_box):
    box = each_box
    box.write(".mcp.json", "SAVED\n")
    result = save_often(box, racing(box, "echo planted > .mcp.json"), ".mcp.json")
    assert result.returncode == 125 and "stopped the run" in result.stderr, result
    assert box.path(".mcp.json").read_text() == "SAVED\n"
    assert len(list(box.workspace.glob(".mcp.json.blocked-*"))) == 1


def test_a_secret_that_is_read_in_the_gap_stops_the_run_and_is_not_printed(each_box):
    box = each_box
    box.write(".env", "SAVED\n")
    result = save_often(box, racing(box, 'read -r line < .env && echo "$line"'), ".env")
    assert result.returncode == 125 and "may have read it" in result.stderr, result
    assert result.stdout == ""


TOKEN_CONFIG = '[remote "up"]\n\turl = https://me:SAVED8f3k2j9d7s@code.example/shop.git\n'


def with_closed_file(box, name):
    box.shell("git init -q")
    content = box.path(".git/config").read_text() + TOKEN_CONFIG
    box.write(name, content)
    return content


def save_and_read_often(box, child, name, content):
    for _ in range(40):
        os.rename(box.write("draft", content), box.path(name))
        box.path(name).read_text()
        time.sleep(0.02)
    box.write("stop")
    return box.finish(child)


@pytest.mark.parametrize("name", [".env", ".git/config"])
def test_a_busy_run_goes_on_when_the_owner_reads_what_they_saved(box, name):
    content = with_closed_file(box, name)
    result = save_and_read_often(box, racing(box, "echo > work"), name, content)
    assert result.returncode == 0 and "nothing suggests" in result.stderr, result


def test_a_run_that_keeps_reading_a_config_does_not_get_the_saved_token(box):
    content = with_closed_file(box, ".git/config")
    child = racing(box, 'read -rd "" all < .git/config; [[ $all = *SAVED* ]] && echo got it')
    result = save_and_read_often(box, child, ".git/config", content)
    assert (result.returncode, result.stdout) == (125, ""), result


def test_a_run_that_watches_the_folder_is_stopped(box):
    content = with_closed_file(box, ".env")
    box.write(
        "watch.py",
        "import ctypes, os\nc = ctypes.CDLL(None)\n"
        "c.inotify_add_watch(c.inotify_init(), b'.', 0x80)\nopen('watching', 'w')\n"
        "while not os.path.exists('stop'): pass\n",
    )
    child = racing(box, "python3 watch.py")
    eventually(box.path("watching").exists)
    assert save_and_read_often(box, child, ".env", content).returncode == 125
