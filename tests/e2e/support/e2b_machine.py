"""One sandbox of the E2B stand-in: namespaces that bubblewrap holds open, for commands to enter."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
HOME = "/home/user"


def children_of(pid):
    return subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()


class Machine:
    def __init__(self, name, directory, asked):
        self.id = name
        self.token = f"token-{os.urandom(12).hex()}"
        self.asked = asked
        network = asked.get("network") or {}
        self.rules = {key: network.get(key, []) for key in ("allowOut", "denyOut")}
        self.rules["allow_internet_access"] = asked.get("allow_internet_access", True)
        self.processes = {}
        self.alive = True
        self.live_for(asked.get("timeout", 15))
        self.home = Path(directory) / name
        self.home.mkdir()
        system = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"]
        told, tell = os.pipe()
        self._holder = subprocess.Popen(
            ["bwrap", "--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0"]
            + [word for path in system for word in ("--ro-bind-try", path, path)]
            + ["--proc", "/proc", "--tmpfs", "/tmp", "--bind", self.home, HOME]
            + ["--dev-bind", "/dev/null", "/dev/null", "--dev-bind", "/dev/zero", "/dev/zero"]
            + ["--info-fd", str(tell), "cat"],
            stdin=subprocess.PIPE,  # so it ends with the tests, however they end
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=[tell],
            env={"PATH": PATH},
        )
        os.close(tell)
        with open(told) as info:
            self._init = json.load(info)["child-pid"]
        self._holder.stdin.write(b".")
        assert self._holder.stdout.read(1) == b".", "bubblewrap did not start"

    def live_for(self, seconds):
        self.lifetime = seconds
        self.expires = time.monotonic() + seconds

    def spawn(self, argv, envs=None, cwd=None, stdin=subprocess.DEVNULL):
        """Unless all of the network is open, it has none: lists of hosts are only recorded."""
        online = self.rules.get("allow_internet_access", True) and not self.rules.get("denyOut")
        variables = {"PATH": PATH, "HOME": HOME, "USER": "user", **(envs or {})}
        return subprocess.Popen(
            ["nsenter", "-t", str(self._init), "--preserve-credentials", "-U", "-m", "-p", "-i"]
            + ([] if online else ["-n"])
            + ["setpriv", "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs", "setsid"]
            + ["env", "-i", "--default-signal", "-C", cwd or HOME]
            + [f"{name}={value}" for name, value in variables.items()]
            + argv,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"PATH": PATH},
            start_new_session=True,
        )

    def file(self, script, path, content=None):
        """Runs a script on $1 inside, where no link can lead out. None if it fails."""
        with self.spawn(["sh", "-c", script, "sh", path], stdin=subprocess.PIPE) as child:
            output, _ = child.communicate(content)
        return output if child.returncode == 0 else None

    @staticmethod
    def signal(process, number):
        """Reaches the one process that nsenter started, and none of its children."""
        for pid in children_of(process.pid) if process.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), number)

    def destroy(self):
        if self.alive:
            self.alive = False
            with self._holder:
                os.kill(self._init, signal.SIGKILL)
