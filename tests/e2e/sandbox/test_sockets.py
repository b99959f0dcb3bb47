"""`--socket`, and container clients against a stand-in for their engine."""

import hashlib
import json
import shutil
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

import pytest

needs_docker = pytest.mark.skipif(not shutil.which("docker"), reason="no docker client here")


class Engine(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        body = b'[{"Id": "0123456789abcdef"}]' if "/containers/" in self.path else b"{}"
        self.send_response(200)
        self.send_header("Api-Version", "1.44")
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(path):
        server = socketserver.UnixStreamServer(str(path), Engine)
        server.requests, server.path = [], str(path)
        path.chmod(0o777)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def add_context(box, name, endpoint):
    meta = {"Name": name, "Metadata": {}, "Endpoints": {"docker": {"Host": endpoint}}}
    digest = hashlib.sha256(name.encode()).hexdigest()
    box.write(f"~/.docker/contexts/meta/{digest}/meta.json", json.dumps(meta))


def question(box, line, *flags, **options):
    """The request as the owner would see it. Nothing runs."""
    assert box.bailiff("run", "--wait", "0", *flags, "-c", line, **options).returncode == 126
    return box.json("audit")[-1]


def added(row, kind):
    return [change["value"] for change in row["diff"] if change["kind"] == kind]


def assert_warns(row):
    assert row["decision"] == "escalate" and "containers are not confined" in row["explanation"]


@pytest.mark.parametrize("backend", ["linux", "landlock"])
def test_one_socket_opens_and_its_sibling_does_not(each_box, serve, backend):
    box = each_box
    box.configure(f"backend: {backend}\n")
    granted, sibling = serve(box.outside / "a"), serve(box.outside / "b")
    box.write("probe.sh", f"for s in a b; do curl -s --unix-socket {box.outside}/$s x; done")
    assert box.shell("sh probe.sh") == "{}{}"
    assert box.run("sh probe.sh").stdout == ""
    result = box.run("sh probe.sh", "--socket", granted.path)
    row = box.json("audit")[-1]
    assert row["decision"] == "ask" and len(granted.requests) == 2
    if any("opens all of the host's" in gap for gap in row["gaps"]):
        pytest.skip("this kernel's Landlock cannot tell sockets apart, and the request says so")
    assert (result.stdout, len(sibling.requests)) == ("{}", 1)


@needs_docker
@pytest.mark.parametrize("way", ["variable", "assignment", "flag", "context", "named", "rootless"])
def test_docker_requests_the_socket_that_it_would_use(box, serve, way):
    engine = serve(box.outside / ("docker.sock" if way == "rootless" else "engine"))
    endpoint = f"unix://{engine.path}"
    add_context(box, "mine", endpoint)
    box.write("~/.docker/config.json", '{"currentContext": "mine"}' if way == "context" else "{}")
    line = {
        "assignment": f"DOCKER_HOST={endpoint} docker ps -q",
        "flag": f"docker -H {endpoint} ps -q",
        "named": "docker --context mine ps -q",
    }.get(way, "docker ps -q")
    env = {"DOCKER_HOST": endpoint} if way == "variable" else {}
    env["XDG_RUNTIME_DIR"] = str(box.outside)
    row = question(box, line, env=env)
    assert_warns(row)
    assert (added(row, "socket"), added(row, "net")) == ([engine.path], [])
    assert str(box.path("~/.docker/config.json")) not in added(row, "read")
    result = box.run(line, env=env)
    assert result.stdout == "0123456789ab\n" and "WARNING" not in result.stderr, result


@needs_docker
def test_registry_credentials_go_only_to_a_command_that_needs_them(box, serve):
    engine = serve(box.outside / "engine")
    env = {"DOCKER_HOST": f"unix://{engine.path}"}
    auths = {"auths": {"registry.test": {"auth": "dXNlcjpzZWNyZXQ="}}}
    settings = str(box.write("~/.docker/config.json", json.dumps(auths)))
    assert settings not in added(question(box, "docker pull a && make", env=env), "read")
    assert box.run("docker pull registry.test/a", env=env).returncode == 0
    (sent,) = [headers for path, headers in engine.requests if "/images/create" in path]
    assert "eyJ1c2VybmFtZSI6InVzZXIi" in sent["X-Registry-Auth"]  # {"username":"user"


@needs_docker
def test_a_script_that_is_given_the_socket_finds_it(each_box, serve):
    engine = serve(each_box.outside / "engine")
    each_box.write("job.sh", "docker ps -q")
    env = {"DOCKER_HOST": f"unix://{engine.path}"}
    assert each_box.run("sh job.sh", "--socket", engine.path, env=env).stdout == "0123456789ab\n"


def test_an_engines_socket_escalates_however_it_is_asked_for(box, serve):
    named, configured = serve(box.outside / "docker.sock"), serve(box.outside / "engine")
    add_context(box, "mine", f"unix://{configured.path}")
    (box.outside / "link").symlink_to(named.path)
    for path in [named.path, configured.path, box.outside / "link"]:
        assert_warns(question(box, "true", "--socket", path))
        assert_warns(question(box, "true", "--write", path))
        assert_warns(question(box, f"curl --unix-socket {path} -V"))
    assert_warns(question(box, "docker -H tcp://engine.test:2375 ps"))
    row = question(box, "podman ps", env={"CONTAINER_HOST": f"unix://{configured.path}"})
    assert_warns(row)
    assert added(row, "socket") == [configured.path]


def test_a_granted_tree_does_not_open_the_engine_inside_it(box, serve):
    engine = serve(box.mkdir("~/.docker/run") / "docker.sock")
    box.write("probe.sh", f"curl -s --unix-socket {engine.path} x")
    assert box.shell("sh probe.sh") == "{}"
    assert box.run("sh probe.sh", "--read", box.path("~/.docker")).stdout == ""
    assert box.run("sh probe.sh", "--socket", engine.path).stdout == "{}"
