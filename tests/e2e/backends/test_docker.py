"""What the conformance suite does not ask of the docker backend, against a real Podman."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from box import ORDINARY_UID, PATIENCE, Box, eventually, remove_tree
from processes import Terminal
from providers.docker import IMAGE, PROVIDER, Podman
from servers import free_port, http_server


@pytest.fixture(scope="module")
def engine():
    if reason := PROVIDER.missing():
        pytest.skip(reason)
    directory = tempfile.mkdtemp(prefix="bf-podman-", dir="/var/tmp")
    made = Podman(directory)
    made.import_image()
    yield made
    made.clear()
    remove_tree(directory)


def use(box, engine, **settings):
    box.env.update(engine.env)
    backends = {"docker": {**engine.settings, **settings}}
    box.configure(json.dumps({"backend": "docker", "autonomy": "contained", "backends": backends}))


def start(box, script, *flags, **options):
    """Starts a script, in which the analyser can see nothing."""
    box.write("probe", f"#!/bin/sh\n{script}\n", mode=0o755)
    child = box.start("run", *flags, "--", "./probe", **options)
    box.approve_if_asked(child)
    return child


def run(box, script, *flags, **options):
    return box.finish(start(box, script, *flags, **options))


def wrap_client(box, before):
    """A client that runs some shell first."""
    script = f'#!/bin/sh\n{before}\nexec podman "$@"\n'
    return str(box.write(box.outside / "podman", script, mode=0o755))


def test_the_container_is_sealed_and_paths_stay_data(binary, engine):
    with Box(binary, workspace_name='a,readonly,b:c "d" e=f\'') as box:
        log = box.outside / "argv"
        use(box, engine, cpus="0.5", client=wrap_client(box, f'echo "$*" >>{log}'))
        box.write(".env", "TOKEN=from-dotenv\n")
        box.write("settings/file")
        box.path(".claude").symlink_to("settings")
        script = """
            grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status | tr -d '\t'
            id -u; echo "$PATH" | grep -c bailiff; echo "$GRANTED"
            cat /proc/1/environ /proc/self/environ | grep -c hunter2
            cd /sys/fs/cgroup
            cat pids.max pids/pids.max memory.max memory/memory.limit_in_bytes cpu.max \
                cpu/cpu.cfs_quota_us 2>/dev/null | cut -d' ' -f1
            cd "$OLDPWD"
            touch /bin/new || echo sealed
            cat .env || echo closed
            echo kept >/tmp/note; echo made >made; rm .claude; mkdir .codex; exit 125
        """
        env = {"GRANTED": "it's\nquiet", "https_proxy": "http://me:hunter2@proxy.test"}
        result = run(box, script, "--env", "GRANTED", "--memory", "64", env=env)
        assert result.stdout.splitlines() == [
            *("CapEff:0000000000000000", "CapBnd:0000000000000000", "NoNewPrivs:1"),
            *(str(os.geteuid()), "0", "it's", "quiet", "0"),
            *("1025", str(64 << 20), "50000", "sealed", "closed"),
        ], result
        record = box.json("audit")[-1]
        assert (record["outcome"], record["exit_code"]) == ("success", 125)
        assert "create" in log.read_text() and "quiet" not in log.read_text()
        names = {path.name for path in box.workspace.iterdir() if ".codex." not in path.name}
        assert names == {".env", ".claude", "settings", "probe", "made"}
        assert os.readlink(box.path(".claude")) == "settings"

        granted = box.outside / "one, file"
        result = box.run(f"cat /tmp/note >'{granted}'; no-such-program")
        assert granted.read_text() == "kept\n"
        assert result.returncode == 127
        assert "the image has no bash" in result.stderr


def test_an_image_with_bash_runs_lines_with_it(box, engine):
    engine.import_image("localhost/with-bash", ["/bin/bash"])
    use(box, engine, image="localhost/with-bash", network="host")
    with http_server() as server:
        address = f"127.0.0.1:{server.port}"
        result = box.run(f"echo {{a,b}}; wget -q -O - http://{address}/", "--net", address)
    assert result.stdout.startswith("a b\nhello"), result
    assert "opens every address" in box.bailiff("audit", "show", "1").stdout


def test_a_rule_sends_a_command_to_the_container(box, engine):
    box.env.update(engine.env)
    rule = {"prefix": ["readlink"], "action": "sandbox", "backend": "docker"}
    box.configure(json.dumps({"rules": [rule], "backends": {"docker": engine.settings}}))
    result = box.bailiff("run", "--wait", "0", "--", "readlink", "/bin/ls")
    assert result.stdout == "busybox\n", result


def test_running_out_of_memory_is_reported(box, engine):
    use(box, engine)
    result = run(box, "exec dd if=/dev/zero of=/dev/null bs=100M count=1", "--memory", "32")
    assert result.returncode == 137
    assert "killed at the memory limit of 32 MB" in result.stderr
    assert [path.name for path in box.workspace.iterdir()] == ["probe"]


def test_the_clients_failure_is_not_the_commands_status(box, engine):
    use(box, engine, client=wrap_client(box, '[ "$1" != start ] || exit 127'))
    result = run(box, "echo ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert "ended with status 127" in result.stderr
    assert box.json("audit")[-1]["outcome"] == "error"
    assert not engine.containers()


def test_a_client_in_the_workspace_is_passed_over(box, engine):
    use(box, engine, image="localhost/missing")
    planted = box.write("bin/podman", f"#!/bin/sh\ntouch {box.outside}/ran\n", mode=0o755)
    result = box.bailiff("run", "--", "true", env={"PATH": f"{planted.parent}:{box.env['PATH']}"})
    assert "localhost/missing" in result.stderr
    assert not (box.outside / "ran").exists()


def test_a_missing_image_is_not_pulled(box, engine):
    use(box, engine, image="localhost/missing")
    report = json.loads(box.bailiff("doctor", "--json").stdout)
    [row] = [row for row in report["backends"] if row["name"] == "docker"]
    assert not row["available"]
    assert "pull localhost/missing" in json.dumps(row)


@pytest.mark.parametrize("setting", [{"cpus": "0"}, {"cpus": "two"}, {"image": "--privileged"}])
def test_bad_settings_are_named(box, setting):
    box.configure(json.dumps({"backends": {"docker": setting}}))
    result = box.bailiff("run", "--", "true")
    assert result.returncode == 125
    assert f"{next(iter(setting))}: expected" in result.stderr


def test_an_interrupt_reaches_the_command(box, engine):
    use(box, engine)
    child = start(box, f"trap 'echo caught; exit 3' INT; echo ready; sleep {PATIENCE}")
    assert child.stdout.readline() == "ready\n"
    child.send_signal(signal.SIGINT)
    result = box.finish(child)
    assert (result.returncode, result.stdout) == (3, "caught\n"), result


def test_a_terminal_and_ctrl_c(box, engine):
    use(box, engine)
    script = f'#!/bin/sh\ntty; echo ready; read line; echo "got $line"; sleep {PATIENCE}\n'
    box.write("probe", script, mode=0o755)
    with Terminal(box) as terminal:
        terminal.enter("bailiff run -- ./probe")
        terminal.expect("/dev/pts/")
        terminal.expect("ready")
        terminal.type("keys\r")
        terminal.expect("got keys")
        terminal.type("\x03")
        eventually(lambda: box.json("audit")[-1]["outcome"] != "running", "the run to end")
    assert box.json("audit")[-1]["exit_code"] == 130
    assert not engine.containers()


def test_prune_takes_only_what_a_killed_run_left(box, engine):
    refusing = box.outside / "refusing"
    refuse = f'[ "$1" = rm ] && [ -e {refusing} ] && rm {refusing} && exit 1'
    use(box, engine, client=wrap_client(box, refuse))
    engine("create", "--name=bailiff-command-others", "--label=bailiff.owner=x", IMAGE, "true")
    children = []
    for _ in range(2):
        children.append(box.start("run", "-c", "echo ready; cat", stdin=subprocess.PIPE))
        assert children[-1].stdout.readline() == "ready\n"
    refusing.touch()
    children[0].kill()
    eventually(lambda: not refusing.exists(), "the first clean-up to fail")
    assert len(engine.containers()) == 3

    pruned = box.bailiff("backend", "prune", "docker")
    assert pruned.stdout.count("removed container") == 1, pruned
    children[1].stdin.write("alive\n")
    children[1].stdin.flush()
    assert children[1].stdout.readline() == "alive\n"
    children[1].kill()
    eventually(lambda: engine.containers() == ["bailiff-command-others"], "the warden")
    engine.clear()


@pytest.fixture
def serve(engine):
    """Starts Podman's Docker-compatible service, and points the real docker client at it."""
    if not shutil.which("docker", path="/usr/local/bin:/usr/bin:/bin"):
        pytest.skip("the docker client is not installed")
    started = []

    def at(box, address):
        command = ["podman", "system", "service", f"--time={PATIENCE}", address]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, **engine.options()))
        use(box, engine, client="docker")
        box.env["DOCKER_HOST"] = address
        if address.startswith("unix://"):
            socket = Path(address.removeprefix("unix://"))
            eventually(socket.exists, "the socket")
            os.chown(socket, box.uid, box.uid)
        eventually(lambda: box.execute(["docker", "version"]).returncode == 0, "the service")

    yield at
    for service in started:
        service.terminate()
        service.wait()


def test_the_docker_client_on_a_socket_mounts_as_the_caller(binary, engine, serve):
    with Box(binary, uid=ORDINARY_UID) as box:
        serve(box, f"unix://{box.outside}/engine")
        data = bytes(range(256)) * 64 + b"\x1e"  # with the usual detach keys, and the first of ours
        with box.write("input", data).open() as source:
            result = run(box, "pwd; cat >made; exit 126", stdin=source)
        assert (result.returncode, result.stdout) == (126, f"{box.workspace}\n"), result
        assert box.path("made").read_bytes() == data
        assert box.path("made").stat().st_uid == ORDINARY_UID
        assert not engine.containers()


@pytest.mark.parametrize("through", ["DOCKER_HOST", "a context", "CONTAINER_HOST"])
def test_another_machine_gets_a_copy(box, engine, serve, through):
    serve(box, f"tcp://127.0.0.1:{free_port()}")
    if through == "a context":
        address = box.env.pop("DOCKER_HOST")
        box.env["DOCKER_CONTEXT"] = "far"
        box.shell(f"docker context create far --docker host={address}")
    elif through == "CONTAINER_HOST":
        box.env[through] = box.env.pop("DOCKER_HOST")
        use(box, engine)
    box.write(".env", "TOKEN=from-dotenv\n")
    box.write("old", "sent\n")
    script = "pwd; cat old .env; rm old; echo new >made; mkdir .claude; echo >.claude/x; exit 9"
    result = run(box, script)
    assert (result.returncode, result.stdout) == (9, "/workspace\nsent\n"), result
    assert {path.name for path in box.workspace.iterdir()} == {".env", "made", "probe"}
    assert ".claude" in result.stderr
    assert not engine.containers()
    assert not engine("volume", "ls", "--quiet")


def test_rootless_claims_no_limit_that_it_lacks(binary, engine):
    with Box(binary, uid=ORDINARY_UID) as box:
        rootless = Podman(box.mkdir(box.root / "podman"), ORDINARY_UID)
        try:
            try:
                rootless.import_image()
            except AssertionError as failure:
                pytest.skip(f"rootless Podman does not work here: {failure}")
            use(box, rootless)
            result = run(box, "echo >made")
            assert result.returncode == 125, result
            assert "limit" in result.stderr or "cgroup" in result.stderr
            assert not box.path("made").exists()

            use(box, rootless, limits=False)
            box.write(".env", "TOKEN=from-dotenv\n")
            result = run(box, "cat .env; echo >made", "--json")
            report = json.loads(result.stdout)
            assert (report["exit_code"], report["stdout"]) == (0, ""), result
            assert "no memory, CPU or process limit" in report["gaps"]
            assert box.path("made").stat().st_uid == ORDINARY_UID
        finally:
            for file in Path(rootless.directory).rglob("pause.pid"):
                os.kill(int(file.read_text()), signal.SIGKILL)
