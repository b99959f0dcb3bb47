"""A real Podman, with storage and settings of its own and an image made of busybox."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from conformance import Provider

IMAGE = "localhost/bailiff-test"
BUSYBOX = "/bin/busybox"
RUN_ARGUMENTS = ["--ulimit", "nofile=1024:1024", "--ulimit", "nproc=4096:4096"]


class Podman:
    """An engine that lives in one directory, for root or for `uid`."""

    def __init__(self, directory, uid=None):
        self.directory = Path(directory)
        self.uid = uid
        self.env = {
            "CONTAINERS_CONF": f"{directory}/containers.conf",
            "CONTAINERS_STORAGE_CONF": f"{directory}/storage.conf",
            "XDG_RUNTIME_DIR": str(directory),
        }
        self.settings = {"client": "podman", "image": IMAGE, "run_arguments": RUN_ARGUMENTS}
        (self.directory / "containers.conf").write_text(
            f'[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n'
            f'[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\nevents_logger = "file"\n'
            f'lock_type = "file"\ntmp_dir = "{directory}/tmp"\n'
            f'[network]\nnetwork_config_dir = "{directory}/net"\n'
        )
        (self.directory / "storage.conf").write_text(
            f'[storage]\ndriver = "vfs"\n'
            f'graphroot = "{directory}/graph"\nrunroot = "{directory}/run"\n'
            f'rootless_storage_path = "{directory}/graph"\n'
        )
        if uid is not None:
            os.chown(directory, uid, uid)

    def options(self):
        """For subprocess. Podman's monitor leaves files in its working directory."""
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(self.directory), **self.env}
        user = {} if self.uid is None else {"user": self.uid, "group": self.uid, "extra_groups": []}
        return {"env": env, "cwd": self.directory, **user}

    def __call__(self, *arguments, **options):
        result = subprocess.run(
            ["podman", *arguments], capture_output=True, check=False, **self.options(), **options
        )
        assert result.returncode == 0, result
        return result.stdout.decode()

    def import_image(self, name=IMAGE, programs=()):
        """`programs` are the host's, and come with their libraries."""
        tree = self.directory / name.replace("/", "-")
        (tree / "bin").mkdir(parents=True)
        shutil.copy(BUSYBOX, tree / "bin")
        for applet in subprocess.check_output([BUSYBOX, "--list"], text=True).split():
            if applet != "busybox":
                (tree / "bin" / applet).symlink_to("busybox")
        for program in programs:
            words = subprocess.check_output(["ldd", program], text=True).split()
            for file in [program, *(word for word in words if word.startswith("/"))]:
                (tree / file[1:]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, tree / file[1:])
        archive = subprocess.check_output(["tar", "--owner=0", "--group=0", "-cC", tree, "."])
        self("import", "--quiet", "-", name, input=archive)

    def containers(self):
        return [row["Names"][0] for row in json.loads(self("ps", "--all", "--format=json"))]

    def clear(self):
        self("rm", "--all", "--force", "--volumes", "--time=0")
        # After each exec the service keeps a monitor for minutes, and races if told not to.
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                words = file.read_bytes().split(b"\0")
                if b"--exit-delay" in words and bytes(self.directory / "graph") in words:
                    os.kill(int(file.parent.name), signal.SIGKILL)


class Docker(Provider):
    def missing(self):
        if not (shutil.which("podman") and Path(BUSYBOX).exists()):
            return "podman and busybox-static are not installed"
        if os.geteuid() != 0:
            return "needs root, for Podman to apply limits"
        if subprocess.run(["unshare", "-mnpf", "true"], check=False).returncode != 0:
            return "this machine does not let root make containers"
        return None

    def prepare(self, directory):
        self.podman = Podman(directory)
        self.podman.import_image()

    @contextlib.contextmanager
    def provide(self, box):
        box.env.update(self.podman.env)
        try:
            yield self.podman.settings
        finally:
            self.podman.clear()

    def leftovers(self, box):
        return self.podman.containers()


PROVIDER = Docker("docker")
