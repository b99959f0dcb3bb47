"""A scratch machine for one test: its own HOME, BAILIFF_HOME and workspace."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ORDINARY_UID = 65534  # nobody: it has a passwd entry everywhere
PATIENCE = 60  # seconds before a hang becomes a failure; never a speed target


def remove_tree(path):
    subprocess.run(["chmod", "-R", "u+rwX", path], check=False, capture_output=True)
    subprocess.run(["rm", "-rf", "--one-file-system", path], check=True)


def eventually(probe, what="the condition"):
    """Returns the first truthy result of probe()."""
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Box:
    def __init__(self, binary, uid=None, parent="/var/tmp", workspace_name="project", root=None):
        self.binary = binary
        self.uid = uid
        self.root = Path(root or tempfile.mkdtemp(prefix="bf-", dir=parent)).resolve()
        self.home = self.root / "home"
        self.state = self.root / "bailiff"
        self.workspace = self.home / workspace_name
        self.outside = self.root / "outside"
        self.env = {
            "PATH": f"{binary.parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "BAILIFF_HOME": str(self.state),
            "BAILIFF_SESSION": "test",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self._children = []
        self._give(self.root)
        self.mkdir(self.workspace)
        self.mkdir(self.outside)
        self.write("~/.gitconfig", "[user]\n\tname = Test\n\temail = test@example.test\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in self._children:
            with child:
                child.kill()
        remove_tree(self.root)

    def _give(self, path):
        if self.uid is not None:
            os.lchown(path, self.uid, self.uid)

    def path(self, name):
        """A relative name is in the workspace, and ~/ is the scratch home."""
        name = str(name)
        return self.home / name[2:] if name.startswith("~/") else self.workspace / name

    def mkdir(self, name):
        path = self.path(name)
        if not path.exists():
            self.mkdir(path.parent)
            path.mkdir(mode=0o700 if path == self.state else 0o755)
            self._give(path)
        return path

    def write(self, name, content="", mode=0o644):
        path = self.path(name)
        self.mkdir(path.parent)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        self._give(path)
        return path

    def configure(self, yaml):
        self.write(self.state / "config.yaml", yaml, mode=0o600)

    def spawn(self, argv, env=None, **options):
        """Starts any program as this box's user. It is killed when the test ends."""
        defaults = {
            "cwd": self.workspace,
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "start_new_session": True,
        }
        if self.uid is not None:
            defaults.update(user=self.uid, group=self.uid, extra_groups=[])
        environment = {k: v for k, v in {**self.env, **(env or {})}.items() if v is not None}
        argv = [word if isinstance(word, bytes) else str(word) for word in argv]
        child = subprocess.Popen(argv, env=environment, **{**defaults, **options})
        self._children.append(child)
        return child

    def execute(self, argv, input=None, **options):
        """Runs any program, unconfined, to its end."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        return self.finish(self.spawn(argv, **options), input)

    @staticmethod
    def finish(child, input=None):
        stdout, stderr = child.communicate(input, timeout=PATIENCE)
        return subprocess.CompletedProcess(child.args, child.returncode, stdout, stderr)

    def shell(self, line, **options):
        """Runs a line unconfined, and expects it to succeed."""
        result = self.execute(["bash", "-c", line], **options)
        assert result.returncode == 0, result
        return result.stdout

    def bailiff(self, *arguments, **options):
        return self.execute([self.binary, *arguments], **options)

    def start(self, *arguments, **options):
        return self.spawn([self.binary, *arguments], **options)

    def json(self, *arguments, **options):
        """The objects that a successful `bailiff ... --json` prints."""
        result = self.bailiff(*arguments, "--json", **options)
        assert result.returncode == 0, result
        return [json.loads(line) for line in result.stdout.splitlines()]

    def check(self, line, *flags, **options):
        return self.json("check", *flags, "-c", line, **options)[0]

    def pending(self, count=1):
        """Waits until that many requests wait, and returns them."""
        return eventually(
            lambda: rows if len(rows := self.json("pending")) >= count else None,
            f"{count} pending request(s)",
        )

    def approve_if_asked(self, child, scope="once"):
        """Answers the one request that the started `bailiff run` may make."""

        def settled():
            if child.poll() is not None:
                return True
            runs = [c for c in self._children if c.args[1:2] == ["run"] and c.poll() is None]
            rows = self.json("audit", "--limit", "100")
            live = [row for row in rows if row["outcome"] in ("pending", "running")]
            # Until every run has its row, the newest may be another's.
            if live and len(live) >= len(runs):
                row = max(live, key=lambda row: row["id"])
                if row["outcome"] == "pending":
                    answer = self.bailiff("approve", row["id"], "--scope", scope, "--confirm")
                    assert answer.returncode == 0, answer
                return True
            return False

        eventually(settled, "the request")

    def run(self, line, *flags, scope="once", input=None, **options):
        """`bailiff run -c LINE`, approving whatever it asks for."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        child = self.start("run", *flags, "-c", line, **options)
        self.approve_if_asked(child, scope)
        return self.finish(child, input)
