"""A stand-in for wsl.exe and the service behind it, after the documented command line.

It really imports an archive, starts it in bubblewrap as /etc/wsl.conf says, and runs commands in
it. As in WSL, they are children of the service, so killing wsl.exe does not end them.
"""

import configparser
import contextlib
import json
import marshal
import os
import re
import shutil
import socket
import socketserver
import subprocess
import threading
from pathlib import Path

from box import remove_tree

FAILURE = 255  # wsl.exe's -1

CLIENT = """#!/usr/bin/python3 -IS
import _signal, _socket, marshal, os, sys
_signal.signal(_signal.SIGINT, _signal.SIG_DFL)
service = _socket.socket(_socket.AF_UNIX)
service.connect(os.path.dirname(sys.argv[0]) + "/service")
streams = b"".join(fd.to_bytes(4, sys.byteorder) for fd in range(3))
request = marshal.dumps((sys.argv[1:], dict(os.environ)))
service.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
os._exit(service.recv(1)[0])
"""


def missing():
    if os.geteuid() != 0:
        return "needs root, for the stand-in for wsl.exe to have a distro with two users"
    absent = [name for name in ("bwrap", "busybox", "nsenter") if not shutil.which(name)]
    return f"the stand-in for wsl.exe needs {', '.join(absent)}" if absent else None


def make_rootfs(directory, without=()):
    """An archive of busybox, and of bash with its libraries."""
    root = directory / "rootfs"
    libraries = re.findall(r"/\S+", subprocess.check_output(["ldd", "/bin/bash"], text=True))
    files = {"/bin/busybox": shutil.which("busybox"), **{p: p for p in ["/bin/bash", *libraries]}}
    for name, source in files.items():
        if name not in without:
            (root / name[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, root / name[1:])
    for applet in set(subprocess.check_output(["busybox", "--list"], text=True).split()):
        if applet != "busybox":
            (root / "bin" / applet).symlink_to("busybox")
    (root / "etc").mkdir()
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\n")
    (root / "etc/resolv.conf").symlink_to("/mnt/wsl/resolv.conf")
    subprocess.run(["tar", "-C", root, "-cf", directory / "rootfs.tar", "."], check=True)
    return directory / "rootfs.tar"


class Refusal(Exception):
    """One of wsl.exe's own errors."""


class Distro:
    def __init__(self, root, location):
        self.root = root
        self.location = location
        self._init = None
        self._pid = None
        self._lock = threading.Lock()

    def _start(self, shared, obeys_conf):
        conf = configparser.ConfigParser()
        conf.read([self.root / "etc/wsl.conf"] if obeys_conf else [])
        boot = "mkdir -p /run/WSL /mnt/c"
        if conf.getboolean("automount", "enabled", fallback=True):
            boot += " && mount -t tmpfs drvfs /mnt/c"
        reader, writer = os.pipe()
        self._init = subprocess.Popen(
            ["bwrap", "--bind", self.root, "/", "--proc", "/proc", "--dev", "/dev"]
            + ["--bind", shared, "/mnt/wsl", "--unshare-pid", "--unshare-uts", "--cap-add", "ALL"]
            + ["--hostname", conf.get("network", "hostname", fallback="desktop")]
            + ["--info-fd", str(writer), "/bin/sh", "-c", f"{boot} && echo up && read end"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[writer],
        )
        os.close(writer)
        with open(reader) as info:
            self._pid = json.load(info)["child-pid"]
        if self._init.stdout.readline() != b"up\n":
            self.terminate()
            raise Refusal("The distribution failed to start.")

    def execute(self, argv, streams, shared, obeys_conf):
        with self._lock:
            if self._init is None:
                self._start(shared, obeys_conf)
        status = subprocess.call(
            [shutil.which("nsenter"), "-t", str(self._pid), "-m", "-p", "-u", "-r", "-w", *argv],
            stdin=streams[0],
            stdout=streams[1],
            stderr=streams[2],
            env={"PATH": "/bin", "WSL_DISTRO_NAME": self.root.name},
            start_new_session=True,
        )
        return status if status >= 0 else 128 - status

    def terminate(self):
        if self._init is not None:
            self._init.communicate()
            self._init = None


class StandIn:
    def __init__(self, directory):
        self.directory = directory
        self.program = directory / "wsl.exe"
        self.shared = directory / "shared"  # /mnt/wsl
        self.distros = {"Ubuntu-é": Distro(directory / "theirs", "")}
        self.calls = []
        self.knows_utf8 = False  # as before WSL 0.64
        self.obeys_conf = True
        self.fails_on = None  # an argument

    def runs(self):
        """The directories that Bailiff has in its distros."""
        return list(self.directory.glob("*/bailiff/runs/*"))

    def _import(self, name, location, archive):
        if name in self.distros or not re.match(r"[A-Za-z]:\\", location):
            raise Refusal("The parameter is incorrect.")
        root = self.directory / name
        root.mkdir()
        if subprocess.run(["tar", "-C", root, "-x"], stdin=archive, capture_output=True).returncode:
            remove_tree(root)
            raise Refusal("Échec de l’importation.")
        self.distros[name] = Distro(root, location)

    def _distro(self, name):
        if name not in self.distros:
            raise Refusal("There is no distribution with the supplied name.")
        return self.distros[name]

    def _obey(self, arguments, streams):
        """Returns the exit status, and the lines that wsl.exe itself prints."""
        if self.fails_on in arguments:
            raise Refusal("Défaillance irrémédiable")
        match arguments:
            case ["--list", "--all", "--quiet"]:
                return 0, list(self.distros)
            case ["--import", name, location, "-", "--version", "2"]:
                self._import(name, location, streams[0])
            case ["--terminate", name]:
                self._distro(name).terminate()
            case ["--unregister", name]:
                self._distro(name).terminate()
                remove_tree(self.distros.pop(name).root)
            case ["--distribution", name, "--user", "root", "--cd", "/", "--exec", *argv]:
                return self._distro(name).execute(argv, streams, self.shared, self.obeys_conf), []
            case _:
                raise Refusal("Invalid command line argument.")
        return 0, ["The operation completed successfully."]

    def _answer(self, client, *_):
        request, streams, _, _ = socket.recv_fds(client, 1 << 20, 3)
        arguments, environment = marshal.loads(request)
        self.calls.append(arguments)
        try:
            status, lines = self._obey(arguments, streams)
        except Refusal as refusal:
            status, lines = FAILURE, [str(refusal), "Error code: Wsl/Service/E_FAIL"]
        passed = environment.get("WSLENV", "").split(":")
        utf8 = self.knows_utf8 and "WSL_UTF8" in passed and environment.get("WSL_UTF8") == "1"
        text = "".join(f"{line}\r\n" for line in lines)
        with contextlib.suppress(BrokenPipeError):
            os.write(streams[1], text.encode("utf-8" if utf8 else "utf-16-le"))
        for fd in streams:
            os.close(fd)
        with contextlib.suppress(BrokenPipeError):
            client.send(bytes([status]))

    @contextlib.contextmanager
    def serving(self):
        self.shared.mkdir(parents=True)
        (self.shared / "resolv.conf").write_text("nameserver 127.0.0.1\n")
        self.program.write_text(CLIENT)
        self.program.chmod(0o755)
        address = Path(self.directory, "service")
        with socketserver.ThreadingUnixStreamServer(str(address), self._answer) as server:
            address.chmod(0o666)
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield self
            finally:
                server.shutdown()
                for distro in self.distros.values():
                    distro.terminate()
