"""The real console on a bare pty, for tests that press many keys and read few screens."""

import fcntl
import os
import struct
import termios
import threading
import time

from box import eventually
from tmux import ARMING_SECONDS, BETWEEN_KEYS_SECONDS

ESCAPE = "\x1b"


class PtyConsole:
    def __init__(self, box):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
        self.process = box.start(stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self.drawn = bytearray()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        os.close(self.master)

    def _read(self):
        try:
            while piece := os.read(self.master, 65536):
                self.drawn += piece
        except OSError:
            pass  # the console has closed its side

    def wait_for(self, text):
        eventually(lambda: text.encode() in self.drawn, text)

    def type(self, text):
        os.write(self.master, text.encode())


def press(consoles, keys):
    """Presses each key in all the consoles at once."""
    for key in keys:
        for console in consoles:
            console.type(key)
        time.sleep(BETWEEN_KEYS_SECONDS)


def wait_until_armed():
    time.sleep(ARMING_SECONDS + 0.1)
