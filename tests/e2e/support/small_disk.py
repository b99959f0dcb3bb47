"""A Box whose state directory is a small disk, in a mount namespace of its own."""

import os
import subprocess
from pathlib import Path

import pytest
from box import Box


class SmallDisk(Box):
    enter = ()

    def mount(self):
        script = 'mount -t tmpfs -o size=4m,mode=700 none "$BAILIFF_HOME" && echo mounted && exec cat'
        self.mkdir(self.state)
        as_root = ["--map-root-user"] if os.geteuid() else []
        unshare = ["unshare", "--mount", *as_root, "sh", "-c", script]
        holder = self.spawn(unshare, stdin=subprocess.PIPE)
        if holder.stdout.readline() != "mounted\n":
            pytest.skip("a small file system cannot be mounted here")
        self.enter = ["nsenter", "--target", holder.pid, "--mount"]
        self.enter += ["--user", "--preserve-credentials"] if as_root else []
        self.state = Path(f"/proc/{holder.pid}/root{self.state}")

    def spawn(self, argv, env=None, **options):
        directory = options.get("cwd", self.workspace)
        inside = [*self.enter, "env", "-C", directory] if self.enter else []
        return super().spawn([*inside, *argv], env, **options)

    def fill(self, path="filler"):
        """Takes every free block, with a file under the state directory."""
        with pytest.raises(OSError, match="No space"), (self.state / path).open("ab", 0) as file:
            while file.write(bytes(4096)):
                pass

    def make_room(self):
        (self.state / "filler").unlink()
