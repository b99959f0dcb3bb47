"""Helpers for the tests of backends: probes, process look-ups and a terminal."""

import fcntl
import json
import os
import select
import struct
import termios
import textwrap
import time
import uuid
from pathlib import Path

import pytest
from box import PATIENCE, eventually

every_backend = pytest.mark.parametrize("backend", ["linux", "landlock", "local"])
confining_backends = pytest.mark.parametrize("backend", ["linux", "landlock"])


def use(box, backend):
    """Configures a backend. "landlock-4" is `landlock` with the ABI capped at 4."""
    name, _, abi = backend.partition("-")
    box.configure(f"backend: {name}\nautonomy: contained\n")
    if abi:
        box.env["BAILIFF_LANDLOCK_ABI"] = abi


def script(box, source, name="probe"):
    """A Python program in the workspace, in which the analyser can see nothing."""
    box.write(name, "#!/usr/bin/python3\n" + textwrap.dedent(source), mode=0o755)
    return f"./{name}"


def start(box, line, *flags, **options):
    """Starts `bailiff run`, and returns once it needs no more answers."""
    child = box.start("run", *flags, "-c", line, **options)
    box.approve_if_asked(child)
    return child


def report(box, *arguments, wrapper=()):
    """What a successful `bailiff run --json` prints."""
    child = box.spawn([*wrapper, "bailiff", "run", "--json", *arguments])
    box.approve_if_asked(child)
    result = box.finish(child)
    assert result.returncode == 0, result
    return json.loads(result.stdout)


def unique_sleep():
    """A command line that ends by itself, and that no other test's process has."""
    return f"sleep {2 * PATIENCE}.{uuid.uuid4().int % 10**12:012}"


def states_of(command):
    """The state letters of the processes with exactly this command line."""
    wanted = command.replace(" ", "\0").encode() + b"\0"
    states = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_bytes() == wanted:
                states.append((process / "stat").read_text().rpartition(")")[2].split()[0])
        except OSError:
            continue
    return states


class Terminal:
    """An interactive bash on a pty of the test's own."""

    PROMPT = "prompt> "

    def __init__(self, box):
        self.master, self.slave = os.openpty()
        if box.uid is not None:
            os.fchown(self.slave, box.uid, box.uid)
        self.resize(24, 80)
        self.unread = ""
        self.shell = box.spawn(
            ["bash", "--norc", "--noediting", "-i"],
            env={"PS1": self.PROMPT, "HISTFILE": "/dev/null"},
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.expect(self.PROMPT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.master)
        os.close(self.slave)

    def resize(self, rows, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def modes(self):
        return termios.tcgetattr(self.slave)

    def is_raw(self):
        return not self.modes()[3] & termios.ISIG

    def wait_until_raw(self):
        eventually(self.is_raw, "raw mode")

    def type(self, keys):
        os.write(self.master, keys.encode())

    def enter(self, line):
        """Types a line at the prompt, and passes over its echo."""
        self.type(line + "\n")
        self.expect(line + "\r\n")

    def expect(self, text):
        """Waits for the text, and returns what came before it."""
        deadline = time.monotonic() + PATIENCE
        while text not in self.unread:
            left = max(0, deadline - time.monotonic())
            assert select.select([self.master], [], [], left)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.master, 65536).decode(errors="replace")
        before, _, self.unread = self.unread.partition(text)
        return before

    def output_of(self, line):
        self.enter(line)
        return self.expect(self.PROMPT)

    def status(self):
        """Waits for the prompt, and returns the last command's exit status."""
        self.expect(self.PROMPT)
        return int(self.output_of("echo $?").split()[0])
