"""Remote mode, against openshell_stand_in.py."""

import contextlib
import tarfile
from pathlib import Path

from conformance import Provider


def install_stand_in(box):
    """Returns the stand-in's directory, and the settings that select it."""
    home = box.mkdir(box.outside / "gateway")
    source = (Path(__file__).parent.parent / "openshell_stand_in.py").read_text()
    client = box.write(home / "openshell", f"#!/usr/bin/python3 -IS\n{source}", mode=0o755)
    box.env.update(STAND_IN=str(home), STAND_IN_PATH="/usr/bin:/bin")
    return home, {"client": str(client)}


def sent(box):
    """The files of the latest upload, by name."""
    with tarfile.open(box.outside / "gateway/uploaded/bailiff/sent.tar") as archive:
        return {file.name: archive.extractfile(file).read() for file in archive if file.isfile()}


def policy(rig):
    return (rig.box.outside / "gateway/policy.yaml").read_text()


def only_the_workspace_is_sent(rig):
    """What keeps the host out of reach is that the command runs elsewhere. One run serves all."""
    if not rig.box.path("link").is_symlink():
        rig.box.path("link").symlink_to(rig.box.write(rig.box.outside / "private", "outside"))
        rig.attempt("true")
    assert not any(content == b"outside" for content in sent(rig.box).values())
    assert "probe" in sent(rig.box)
    assert "compatibility: hard_requirement" in policy(rig)


def no_host_is_allowed(rig):
    rig.attempt("true")
    assert policy(rig).endswith("network_policies: {}\n")


def one_host_is_allowed(rig):
    rig.attempt("true", "--net", "docs.example.test:443")
    assert policy(rig).endswith('endpoints:\n      - {host: "docs.example.test", port: 443}\n')


class OpenShell(Provider):
    checked_by_what_was_sent = {
        "network": no_host_is_allowed,
        "listed hosts": one_host_is_allowed,
        **dict.fromkeys(
            ["writes", "reads", "private /tmp", "sockets", "processes"], only_the_workspace_is_sent
        ),
    }

    @contextlib.contextmanager
    def provide(self, box):
        yield install_stand_in(box)[1]

    def leftovers(self, box):
        return list((box.outside / "gateway").glob("sandboxes/*"))


PROVIDER = OpenShell("openshell")
