"""SIGKILL at seeded random moments: the history holds, and the next start leaves nothing behind."""

import os
import random
import re
import signal
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import declared
import pytest
from box import PATIENCE, eventually
from hook_calls import allowed, call
from pty_console import PtyConsole, press, wait_until_armed

SEED = os.environ.get("BAILIFF_CRASH_SEED", "1")
KILLS = 25  # for each kind of work
CONFIG = """
autonomy: contained
rules: [{prefix: [printf], action: ask}]
network: {hosts: {a.test: 127.0.0.1}}
"""
ASKING = "printf x >> ran"

# All that the state directory may hold while nothing runs.
LASTING = re.compile(
    r"bailiff\.(db|db-wal|db-shm|key)|config\.yaml|clock(\.new)?|\w+\.lock"
    r"|live|watch|scratch|previews|saved|saved/tally|tmp|cache(/.*)?|(previews|saved)/\d+(/.*)?"
    r"|tmp/\w+|tmp/\w+\.agent(/ports|/workspace)?"
)


def mark(box):
    """Its processes can be told from all others: by their program's name, or by their HOME."""
    link = box.root / "program" / "bailiff"
    box.mkdir(link.parent)
    link.symlink_to(box.binary)
    box.binary = link
    box.env["TMPDIR"] = str(box.mkdir(box.root / "tmp"))
    box.configure(CONFIG)
    return box


@pytest.fixture
def box(box):
    return mark(box)


def processes(box, sources=("cmdline", "environ")):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if any(bytes(box.root) in (process / name).read_bytes() for name in sources):
                found.append(int(process.name))
    return found


def leftovers(box):
    names = [str(path.relative_to(box.state)) for path in box.state.rglob("*")]
    found = [name for name in names if not LASTING.fullmatch(name)]
    found += [path for path in box.state.glob("saved/*/") if not (path / "steps").exists()]
    found += [path for path in box.state.glob("previews/*/") if not (path / "manifest").exists()]
    found += [line for line in open("/proc/self/mounts") if str(box.root) in line]
    return found + list((box.root / "tmp").iterdir()) + list(box.workspace.glob(".bailiff*"))


def query(box, sql):
    address = f"file:{box.state}/bailiff.db?mode=ro"  # or closing it would empty the log
    with closing(sqlite3.connect(address, uri=True, timeout=PATIENCE)) as database:
        return [value for (value,) in database.execute(sql)]


def with_outcome(box, outcome):
    return query(box, f"SELECT id FROM requests WHERE outcome = '{outcome}'")


def restart(box):
    eventually(lambda: not processes(box), "the processes to end")

    # A dying process loses its name and environment a moment before its descriptors close.
    def reaps_every_request():
        result = box.bailiff("run", "--", "true")
        assert (result.returncode, result.stderr) == (0, "")
        return with_outcome(box, "pending") + with_outcome(box, "running") == []

    eventually(reaps_every_request, "the killed requests to be reaped")
    assert leftovers(box) == []


def verify(box):
    result = box.bailiff("audit", "verify")
    assert result.returncode == 0, result


def question(box, child):
    """The id of the request that waits, or None once the child has ended."""
    deadline = time.monotonic() + PATIENCE
    while child.poll() is None:
        assert time.monotonic() < deadline, "gave up waiting for a question"
        if waiting := with_outcome(box, "pending"):
            return waiting[0]
        time.sleep(0.002)
    return None


def moments(name, seconds, count=KILLS):
    """One in each equal part of that time, so that no phase is passed over."""
    chance = random.Random(f"{SEED} {name}")
    return [(part + chance.random()) * seconds / count for part in range(count)]


class Work:
    """One kind of request: start() begins it, and attend() sees it to its end, killed or not."""

    def __init__(self, box):
        self.box = box

    def attend(self, child):
        pass

    def kill(self, child):
        child.kill()

    def check(self):
        pass


class FirstRun(Work):
    def start(self):
        for path in self.box.state.glob("bailiff.*"):
            path.unlink()
        return self.box.start("run", "--", "true")

    def check(self):
        verify(self.box)


class Running(Work):
    def start(self):
        return self.box.start("run", "-c", "sleep 120 & setsid sleep 120 & echo x >> ran")

    def check(self):
        """Nothing ran unrecorded."""
        recorded = [row for row in self.box.json("audit") if "ran" in row["command"]]
        assert self.box.path("ran").read_text().count("x") <= len(recorded)


class Asking(Running):
    def start(self):
        return self.box.start("run", "-c", ASKING)

    def attend(self, child):
        if waiting := question(self.box, child):
            self.box.bailiff("approve", waiting)

    def check(self):
        answered = [row for row in self.box.json("audit") if row["answered_by"] == "cli"]
        assert self.box.path("ran").read_text().count("x") <= len(answered)


class AskingDuringARun(Work):
    def start(self):
        self.box.write("fetch", "#!/bin/bash\n: 3<>/dev/tcp/a.test/$1\nexit 0\n", mode=0o755)
        return self.box.start("run", "--net", "a.test:1", "--wait", "60", "-c", "./fetch 2")

    def attend(self, child):
        if waiting := question(self.box, child):
            self.box.bailiff("approve", waiting)
        while waiting := question(self.box, child):
            if any(row["id"] == waiting for row in self.box.json("pending")):
                self.box.bailiff("deny", waiting)

    def check(self):
        assert any(row["during"] for row in self.box.json("audit"))


class Previewing(Work):
    def start(self):
        return self.box.start("preview", "-c", "mkdir -p made/deep; touch made/deep/{1..20}")

    def check(self):
        assert not self.box.path("made").exists()


class InTheBackground(Work):
    SERVER = "import socket, time\ns = socket.create_server(('127.0.0.1', 8123))\ntime.sleep(0.3)\n"

    def start(self):
        self.box.write("serve.py", self.SERVER)
        return self.box.start("run", "--background", "--", declared.PYTHON, "-IS", "serve.py")

    def kill(self, child):
        """The supervisor is no longer the child, so this takes each of Bailiff's processes."""
        for pid in processes(self.box, ["cmdline"]):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


class RunningATool(Work):
    def __init__(self, box):
        super().__init__(box)
        command = ["mkdir", "-p", *(f"deep/{number}" for number in range(20))]
        declared.verified(box, command, CONFIG)

    def start(self):
        return self.box.start("tool", "run", "t")


class Removing(Work):
    FILES = [f"tree/{number}" for number in range(50)]

    def start(self):
        for name in self.FILES:
            self.box.write(name, name)
        return self.box.start("run", "-c", "rm -r tree")

    def check(self):
        """Whatever the rm got to comes back."""
        if not all(self.box.path(name).exists() for name in self.FILES):
            removal = self.box.json("audit", "--limit", "2")[0]
            result = self.box.bailiff("undo", removal["id"])
            assert result.returncode == 0, result
        assert [self.box.path(name).read_text() for name in self.FILES] == self.FILES


class WritingAFile(Work):
    CONTENT = "x" * 2_000_000

    def start(self):
        self.box.path("written").unlink(missing_ok=True)
        with self.box.write("~/content", self.CONTENT).open() as content:
            return self.box.start("file", "write", "written", stdin=content)

    def check(self):
        written = self.box.path("written")
        assert not written.exists() or written.read_text() == self.CONTENT


WORK = [FirstRun, Running, Asking, AskingDuringARun, Previewing, InTheBackground, RunningATool]
WORK += [Removing, WritingAFile]


def perform(work, kill_after=None):
    """Returns the exit status, and how long it took."""
    child = work.start()
    began = time.monotonic()
    killer = threading.Timer(kill_after or 0, work.kill if kill_after else bool, [child])
    killer.start()
    work.attend(child)
    result = work.box.finish(child)
    seconds = time.monotonic() - began
    killer.join()
    assert kill_after or result.returncode == 0, result
    restart(work.box)
    work.check()
    return result.returncode, seconds


def kill_throughout(box, kind):
    restart(box)
    work = kind(box)
    seconds = min(perform(work)[1] for _ in range(2))
    statuses = [perform(work, moment)[0] for moment in moments(kind.__name__, seconds)]
    assert -signal.SIGKILL in statuses
    verify(box)


@pytest.mark.parametrize("kind", WORK)
def test_a_killed_runner_leaves_nothing(box, kind):
    kill_throughout(box, kind)


@pytest.mark.parametrize("each_box", ["user"], indirect=True)
def test_an_ordinary_user_can_remove_what_a_killed_overlay_leaves(each_box):
    kill_throughout(mark(each_box), Previewing)


def settle(box, child, waiting):
    """A stored answer reaches its requester unaided. One that was not stored can still be given."""
    answered = query(box, f"SELECT seq FROM events WHERE request = {waiting} AND kind = 'answered'")
    if not answered:
        assert box.bailiff("deny", waiting).returncode == 0
    status = box.finish(child).returncode
    restart(box)
    assert (status, box.path("ran").exists()) in [(0, True), (126, False)]
    box.path("ran").unlink(missing_ok=True)


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_a_killed_answerer_answers_wholly_or_not_at_all(box, answer):
    restart(box)
    began = time.monotonic()
    box.bailiff(answer, 1)
    for moment in moments(answer, 1.5 * (time.monotonic() - began)):
        child = box.start("run", "--wait", 2 * PATIENCE, "-c", ASKING)
        waiting = question(box, child)
        answerer = box.start(answer, waiting)
        time.sleep(moment)
        answerer.kill()
        box.finish(answerer)
        settle(box, child, waiting)
    verify(box)


def test_a_console_killed_as_it_starts(box):
    for moment in moments("start", 0.02):
        with PtyConsole(box):
            time.sleep(moment)
        restart(box)
    verify(box)


@pytest.mark.parametrize(("key", "seconds"), [("o", 0.003), ("v", 0.03)])
def test_a_console_killed_as_it_answers_or_previews(box, key, seconds):
    restart(box)
    for moment in moments(key, seconds, 4):
        child = box.start("run", "--wait", 2 * PATIENCE, "-c", ASKING)
        waiting = question(box, child)
        with PtyConsole(box) as console:
            console.wait_for("printf")
            wait_until_armed()
            console.type(key)
            time.sleep(moment)
        settle(box, child, waiting)
    verify(box)


def test_a_console_killed_as_it_exports(box):
    box.shell("for i in $(seq 40); do bailiff run -- true $(seq 1500); done")
    for moment in moments("export", 0.02, 5):
        with PtyConsole(box) as console:
            console.wait_for("History")
            press([console], "4E")
            console.wait_for(".jsonl")
            press([console], ["all.jsonl"])
            console.type("\r")
            time.sleep(moment)
        for path in box.workspace.iterdir():
            assert path.name == "all.jsonl"
            assert len(path.read_text().splitlines()) == len(box.json("audit"))
            path.unlink()
        restart(box)


def test_a_ticket_runs_at_most_once_and_goes_with_its_session(box):
    for number, moment in enumerate(moments("ticket", 0.02)):
        hook = call(box, "Bash", {"command": "touch never"})
        time.sleep(moment)
        hook.kill()
        box.finish(hook)
        line = f"echo {number} >> ran"
        ticket = re.search(r"--ticket (\w+)", allowed(box, line))[1]
        first = box.start("run", "--ticket", ticket, "-c", line)
        time.sleep(moment)
        first.kill()
        box.finish(first)
        box.bailiff("run", "--ticket", ticket, "-c", line)
    assert box.finish(box.spawn(["sh", "-c", allowed(box, "echo last >> ran")])).returncode == 0
    ran = box.path("ran").read_text().split()
    assert len(ran) == len(set(ran))
    assert box.bailiff("session", "end", box.json("audit")[-1]["session"]).returncode == 0
    restart(box)
    verify(box)


def test_what_the_briefest_moments_leave_is_removed(box):
    """Random kills seldom fall between the making of these files and the next system call."""
    restart(box)
    box.mkdir(box.state / "watch")
    os.mkfifo(box.state / "watch" / ".0123456789abcdef")
    os.mkfifo(box.state / "live" / "1")
    box.write(box.state / "live" / "1.order")
    assert len(leftovers(box)) == 3
    restart(box)
