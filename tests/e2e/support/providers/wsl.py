import contextlib
import json

import wsl_stand_in
from conformance import Provider


class Wsl(Provider):
    def missing(self):
        return wsl_stand_in.missing()

    def prepare(self, directory):
        self.rootfs = wsl_stand_in.make_rootfs(directory)

    @contextlib.contextmanager
    def provide(self, box):
        settings = {"rootfs": str(self.rootfs), "directory": "C:\\WSL"}
        with wsl_stand_in.StandIn(box.root / "windows").serving() as self.stand_in:
            box.env["PATH"] += f":{self.stand_in.directory}"
            box.configure(json.dumps({"backends": {"wsl": settings}}))
            made = box.bailiff("backend", "setup", "wsl")
            assert made.returncode == 0, made
            yield settings

    def leftovers(self, box):
        return self.stand_in.runs()


PROVIDER = Wsl("wsl")
