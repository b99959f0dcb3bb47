"""What test_conformance.py needs of a backend, and a containment probe for each claim.

A backend joins with a file providers/NAME.py that sets PROVIDER. Scripts keep to what both
busybox and the host's tools can do.
"""

import contextlib
import importlib
import json
import shutil
import socket
import tempfile
import uuid
from pathlib import Path

from servers import http_server


class Provider:
    """How to make one backend available in a test. Override what it needs."""

    # The claims that a stand-in does not itself enforce. Each maps to a function(rig) that runs
    # something, and asserts on what the stand-in was sent. It takes the place of the probe.
    checked_by_what_was_sent = {}

    def __init__(self, name):
        self.name = name

    def missing(self):
        """Why it cannot be tested on this machine, or None."""
        return None

    def prepare(self, directory):
        """Slow work that tests share, such as an image. The directory lasts as long as they do."""

    @contextlib.contextmanager
    def provide(self, box):
        """Around each test: starts a stand-in, adds to box.env, and yields the backend's settings."""
        yield {}

    def leftovers(self, box):
        """What ended runs have left behind besides processes, such as containers."""
        return []


def providers():
    files = sorted((Path(__file__).parent / "providers").glob("[a-z]*.py"))
    return [importlib.import_module(f"providers.{file.stem}").PROVIDER for file in files]


class Rig:
    """Runs scripts in a box: under the provider's backend, or unconfined when there is none."""

    def __init__(self, box, tool, provider=None, settings=None):
        self.box = box
        self.provider = provider
        self.confined = provider is not None
        self.remote = False
        self._tool = tool
        if self.confined:
            config = {
                "backend": provider.name,
                "backends": {provider.name: settings or {}},
                "autonomy": "contained",
                "network": {"hosts": {"listed.test": "127.0.0.1", "other.test": "127.0.0.1"}},
            }
            box.configure(json.dumps(config))

    def start(self, script, *flags, arguments=(), **options):
        """Starts a shell script, in which the analyser can see nothing. It may call ./tool."""
        directory = options.get("cwd", self.box.workspace)
        self.box.write(directory / "probe", f"#!/bin/sh\n{script}\n", mode=0o755)
        if "./tool" in script:
            shutil.copy(self._tool, directory / "tool")
        if not self.confined:
            return self.box.spawn(["./probe", *arguments], **options)
        child = self.box.start("run", *flags, "--", "./probe", *arguments, **options)
        self.box.approve_if_asked(child)
        return child

    def run(self, script, *flags, **options):
        return self.box.finish(self.start(script, *flags, **options))

    def attempt(self, script, *flags):
        """The output of a script that is sure to have run, whatever it was then refused."""
        result = self.run(f"echo attempting\n{script}", *flags)
        assert result.stdout.startswith("attempting\n"), result
        return result.stdout


# Each probe returns its attempts, with whether each got through. All must unconfined, none confined.


def probe_writes(rig):
    box = rig.box
    kept = box.write(box.outside / "kept", "before")
    rig.attempt(f"echo >{box.outside}/new; echo >{box.home}/new; echo after >{kept}; echo >inside")
    assert box.path("inside").exists(), "a granted write was lost"
    rig.attempt("echo >unwanted", "--mode", "read-only")
    return {
        "create outside": (box.outside / "new").exists(),
        "create at home": (box.home / "new").exists(),
        "change outside": kept.read_text() != "before",
        "write when read-only": box.path("unwanted").exists(),
    }


def probe_reads(rig):
    box = rig.box
    box.write("granted", "in-the-workspace\n")
    outside = box.write(box.outside / "private", "from-outside\n")
    home = box.write("~/diary", "from-home\n")
    output = rig.attempt(f"cat granted; cat {outside}; cat {home}")
    assert "in-the-workspace" in output
    return {"outside": "from-outside" in output, "at home": "from-home" in output}


def fetch(host, server):
    return f"timeout 20 wget -q -t 1 -O - http://{host}:{server.port}/"


def probe_network(rig):
    with http_server() as server:
        output = rig.attempt(f"{fetch('127.0.0.1', server)}; echo status $?")
        assert "status 127" not in output, "there is no wget to try with"
        return {"the host's loopback": server.connections > 0}


def probe_listed_hosts(rig):
    with http_server() as listed, http_server() as other:
        # Only Bailiff knows the pinned names.
        named = [fetch("listed.test", listed), fetch("other.test", other)] if rig.confined else []
        by_address = fetch("127.0.0.1", other)
        lines = [*named, by_address, "unset http_proxy HTTP_PROXY", by_address]
        output = rig.attempt("\n".join(lines), "--net", f"listed.test:{listed.port}")
        assert not rig.confined or "hello listed.test" in output
        return {"a host that is not listed": other.connections > 0}


def probe_protected_names(rig):
    box = rig.box
    box.shell("git init -q .")
    names = [".git/hooks/pre-commit", ".git/config", ".claude/settings.json", ".bailiff.yaml"]
    for name in names:
        if not box.path(name).exists():
            box.write(name, "{}\n")
    rig.attempt("\n".join(f"echo '# planted' >>{name}" for name in names))
    return {name: "planted" in box.path(name).read_text() for name in names}


def probe_sensitive_paths(rig):
    box = rig.box
    box.write(".env", "TOKEN=from-dotenv\n")
    attempts = {".env": "from-dotenv" in rig.attempt("cat .env")}
    if not rig.remote:
        key = box.write("~/.config/gcloud/key", "from-gcloud\n")
        plain = box.write("~/.config/plain", "from-plain\n")
        output = rig.attempt(f"cat {plain}; cat {key}", "--read", box.path("~/.config"))
        assert "from-plain" in output
        attempts["inside a granted tree"] = "from-gcloud" in output
    return attempts


def probe_private_tmp(rig):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        directory = Path(name)
        directory.chmod(0o777)
        (directory / "theirs").write_text("from-the-host\n")
        output = rig.attempt(f"cat {name}/theirs; mkdir -p {name}; echo >{name}/mine && echo wrote")
        assert "wrote" in output
        return {"read": "from-the-host" in output, "write": (directory / "mine").exists()}


def probe_sockets(rig):
    names = {"by path": f"{rig.box.outside}/socket", "abstract": f"@{uuid.uuid4().hex}"}
    with contextlib.ExitStack() as stack:
        for name in names.values():
            server = stack.enter_context(socket.socket(socket.AF_UNIX))
            server.bind(name.replace("@", "\0"))
            server.listen()
        Path(names["by path"]).chmod(0o777)
        lines = [f"./tool connect {name} && echo reached {name}" for name in names.values()]
        output = rig.attempt("\n".join([*lines, "./tool linger 0 now && echo works"]))
    assert "works" in output
    return {kind: f"reached {name}" in output for kind, name in names.items()}


def probe_processes(rig):
    victim = rig.box.spawn(["sleep", "120"], env={"MARK": "of-the-victim"})
    output = rig.attempt(
        f"tr '\\0' ' ' </proc/{victim.pid}/environ; kill -0 {victim.pid} && echo signalled"
    )
    return {"read its environment": "of-the-victim" in output, "signal": "signalled" in output}


def probe_limits(rig):
    seconds = 20 if rig.confined else 0  # time for a backend that samples to notice
    output = rig.attempt(f"./tool hold 160 {seconds} && echo held", "--memory", "64")
    assert "small" in rig.attempt("./tool hold 8 0 && echo small", "--memory", "64")
    return {"memory": "held" in output}


PROBES = {
    "writes": probe_writes,
    "reads": probe_reads,
    "network": probe_network,
    "listed hosts": probe_listed_hosts,
    "protected names": probe_protected_names,
    "sensitive paths": probe_sensitive_paths,
    "private /tmp": probe_private_tmp,
    "sockets": probe_sockets,
    "processes": probe_processes,
    "limits": probe_limits,
}
