"""What runs on the host, and what is sent elsewhere, when a backend is chosen."""

import hashlib
import json

import pytest

CLIENTS = {"docker": "docker", "wsl": "wsl.exe", "openshell": "openshell"}


def configure(box, **docker):
    box.configure(json.dumps({"backends": {"docker": {"image": "none", **docker}}}))


def plant(box, directory, name, body=None):
    script = body or f"touch {box.outside}/ran"
    return box.write(directory / name, f"#!/bin/sh\n{script}\nexit 1\n", mode=0o755)


def starts_planted(box, search, *arguments, **options):
    box.bailiff(*arguments, env={"PATH": f"{search}:{box.env['PATH']}"}, **options)
    ran = (box.outside / "ran").exists()
    (box.outside / "ran").unlink(missing_ok=True)
    return ran


@pytest.mark.parametrize("backend", CLIENTS)
def test_a_client_that_a_command_could_leave_is_never_started(box, backend):
    configure(box)
    name = CLIENTS[backend]
    status = ("backend", "status", backend)
    if backend == "wsl":  # without a distro, only making one starts wsl.exe
        status = ("backend", "setup", backend)
        settings = {"rootfs": str(box.write(box.outside / "rootfs.tar")), "directory": "C:\\d"}
        box.configure(json.dumps({"backends": {"wsl": settings}}))
    owners = plant(box, box.outside / "bin", name).parent
    planted = plant(box, box.workspace / "bin", name)
    in_state = plant(box, box.state / "tmp", name).parent
    linked = box.outside / "linked"
    linked.mkdir()
    (linked / name).symlink_to(planted)
    plant(box, box.outside / "fallback", name, "true")
    assert starts_planted(box, owners, *status)
    search = f"{planted.parent}:bin:{in_state}:{linked}:{box.outside}/fallback"
    assert not starts_planted(box, search, *status)
    run = ("run", "--backend", backend, "--workspace", box.workspace, "--wait", "0", "--", "true")
    assert not starts_planted(box, search, *run, cwd=box.outside / "linked")


def test_a_configured_client_and_its_own_programs_are_not_the_workspaces(box):
    planted = plant(box, box.workspace / "bin", "tool")
    starter = plant(box, box.outside, "starter", "tool")
    for client in ("tool", "bin/tool", planted, starter):
        configure(box, client=str(client))
        assert not starts_planted(box, planted.parent, "backend", "status", "docker")
    owners = plant(box, box.outside / "bin", "tool").parent
    assert starts_planted(box, owners, "backend", "status", "docker")


@pytest.mark.parametrize("through", ["DOCKER_HOST", "a context"])
def test_an_engine_on_another_machine_is_remote(box, through):
    line = f"cat {box.write(box.outside / 'note')}"
    box.configure(json.dumps({"backend": "docker", "backends": {"docker": {"image": "none"}}}))
    box.env["PATH"] = f"{box.outside}:{box.env['PATH']}"
    box.write(box.outside / "docker", "#!/bin/sh\necho '{}'\n", mode=0o755)
    address = "ssh://far.invalid"
    if through == "DOCKER_HOST":
        box.env["DOCKER_HOST"] = address
    else:
        box.write("~/.docker/config.json", json.dumps({"currentContext": "far"}))
        meta = f"~/.docker/contexts/meta/{hashlib.sha256(b'far').hexdigest()}/meta.json"
        box.write(meta, json.dumps({"Endpoints": {"docker": {"Host": address}}}))
    assert box.check(line)["decision"] == "deny"
    configure(box)
    assert "copy of the workspace" in box.bailiff("check", "--backend", "docker", "-c", "ls").stdout


@pytest.mark.parametrize("backend", ["docker", "e2b", "wsl", "openshell"])
def test_full_access_does_not_leave_a_chosen_backend_for_the_host(box, backend):
    full = ("--mode", "danger-full-access")
    box.configure(f"backend: {backend}\n")
    result = box.bailiff("run", *full, "--wait", "0", "--", "touch", "ran")
    assert result.returncode in (125, 126) and not box.path("ran").exists()
    assert "on this machine without a sandbox" in box.bailiff("check", *full, "-c", "ls").stdout
    assert box.check("ls", *full, "--backend", "local")["decision"] == "escalate"


def test_a_write_that_the_mode_rules_out_is_an_error(box):
    result = box.bailiff("run", "--mode", "read-only", "--write", box.mkdir("out"), "--", "true")
    assert result.returncode == 125 and "use workspace-write" in result.stderr
    assert box.check("true", "--mode", "read-only", "--write", box.outside)["decision"] == "ask"


def test_a_profiles_parameters_are_escaped_once(box):
    odd = box.mkdir(box.outside / "a\nb\x1b")
    shown = box.bailiff("backend", "profile", "seatbelt", "--read", odd).stdout
    assert f"{box.outside}/a\\nb\\x1b\n" in shown
