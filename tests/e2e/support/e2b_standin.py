"""A loopback stand-in for E2B's control plane and for envd. It really runs the commands."""

import base64
import contextlib
import email
import json
import os
import re
import select
import signal
import struct
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from box import remove_tree
from e2b_machine import Machine

KEY = "e2b_" + "0" * 40
PROXIES = [f"{kind}_proxy" for kind in ("http", "https", "all", "no")]


def frame(message, flag=0):
    body = json.dumps(message).encode()
    return struct.pack(">BI", flag, len(body)) + body


def event(**fields):
    return frame({"event": fields})


def end_event(status):
    """As Protobuf writes it: whatever is 0 or false is left out."""
    if status < 0:
        return event(end={"exitCode": -1, "status": f"signal: {signal.strsignal(-status).lower()}"})
    code = {"exitCode": status} if status else {}
    return event(end={**code, "exited": True, "status": f"exit status {status}"})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            self.send_header("Content-Type", "application/json")
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def refuse(self, status, message, code=None):
        self.answer(status, {"code": code or status, "message": message})

    def stream(self, pieces):
        """Follows the pieces to their end even if the client has gone, as envd does."""
        self.send_response(200)
        self.send_header("Content-Type", "application/connect+json")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in pieces:
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def serve(self):
        service = self.server.service
        self.body = self.read_body()
        request = SimpleNamespace(
            line=f"{self.command} {self.path}", headers=self.headers, body=self.body
        )
        service.requests.append(request)
        if fault := service.take_fault(request):
            fault(self)
        elif re.match("(/v2)?/sandboxes", self.path):
            self.control(service)
        elif not (machine := service.find(self.headers["E2b-Sandbox-Id"])):
            self.refuse(502, "The sandbox was not found")
        elif self.headers["X-Access-Token"] != machine.token:
            self.refuse(401, "invalid access token")
        else:
            self.envd(machine)

    do_GET = do_POST = do_PUT = do_DELETE = serve

    def control(self, service):
        if self.headers["X-API-Key"] != KEY:
            return self.refuse(401, f"Invalid API key: {self.headers['X-API-Key']}")
        asked = json.loads(self.body or "{}")
        network = asked.get("network") or asked
        names = [host for host in network.get("allowOut", []) if re.search("[g-z]", host)]
        if names and "0.0.0.0/0" not in network.get("denyOut", []):
            return self.refuse(400, "allowing a domain requires denying 0.0.0.0/0")
        name, _, part = self.path.split("/sandboxes")[1][1:].partition("/")
        if (self.command, name) == ("POST", ""):
            machine = service.create(asked)
            made = {"sandboxID": machine.id, "templateID": asked["templateID"], "clientID": "c"}
            return self.answer(
                201, {**made, "envdVersion": "0.6.13", "envdAccessToken": machine.token}
            )
        if not (machine := service.find(name)):
            return self.refuse(404, "sandbox not found")
        if (self.command, part) == ("POST", "timeout"):
            machine.live_for(asked["timeout"])
        elif (self.command, part) == ("PUT", "network"):
            machine.rules = asked
        elif (self.command, part) == ("DELETE", ""):
            machine.destroy()
        else:
            return self.refuse(404, "no such route")
        self.answer(204)

    def envd(self, machine):
        url = urlsplit(self.path)
        if url.path == "/health":
            self.answer(204)
        elif url.path == "/files":
            self.files(machine, parse_qs(url.query)["path"][0])
        elif url.path == "/process.Process/Start":
            assert struct.unpack(">BI", self.body[:5]) == (0, len(self.body) - 5)
            self.stream(self.follow(machine, json.loads(self.body[5:])))
        else:
            self.unary(machine, url.path.removeprefix("/process.Process/"), json.loads(self.body))

    def files(self, machine, path):
        if self.command == "GET":
            content = machine.file('cat "$1"', path)
            return self.refuse(404, "no such file") if content is None else self.answer(200, content)
        content = self.body
        if self.headers.get_content_type() == "multipart/form-data":
            boundary = self.headers.get_boundary().encode()
            head, content = self.body.split(b"\r\n--" + boundary)[0].split(b"\r\n\r\n", 1)
            part = email.message_from_bytes(head.split(b"\r\n", 1)[1])
            assert part.get_param("name", header="Content-Disposition") == "file"
        if machine.file('mkdir -p "$(dirname "$1")" && cat >"$1"', path, content) is None:
            return self.refuse(500, "cannot write the file")
        self.answer(200, [{"name": os.path.basename(path), "path": path, "type": "file"}])

    def follow(self, machine, asked):
        config = asked["process"]
        stdin = subprocess.PIPE if asked.get("stdin", True) else subprocess.DEVNULL
        argv = [config["cmd"], *config.get("args", [])]
        process = machine.spawn(argv, config.get("envs"), config.get("cwd"), stdin)
        machine.processes[process.pid] = process
        limit = int(self.headers.get("Connect-Timeout-Ms", 0)) / 1000
        deadline = time.monotonic() + (limit or float("inf"))
        yield event(start={"pid": process.pid})
        pipes = {process.stdout: "stdout", process.stderr: "stderr"}
        while pipes:
            if time.monotonic() > deadline:
                machine.signal(process, signal.SIGKILL)
            for pipe in select.select(pipes, [], [], 0.2)[0]:
                if data := os.read(pipe.fileno(), 32768):
                    yield event(data={pipes[pipe]: base64.b64encode(data).decode()})
                else:
                    del pipes[pipe]
                    pipe.close()
        status = process.wait()
        del machine.processes[process.pid]
        if machine.alive:
            yield end_event(status)
            yield frame({}, flag=2)

    def unary(self, machine, method, asked):
        if not (process := machine.processes.get(asked["process"]["pid"])):
            return self.refuse(404, "process not found", "not_found")
        try:
            if method == "SendSignal":
                machine.signal(process, signal.Signals[asked["signal"].removeprefix("SIGNAL_")])
            elif method == "SendInput":
                process.stdin.write(base64.b64decode(asked["input"]["stdin"]))
                process.stdin.flush()
            else:
                assert method == "CloseStdin"
                process.stdin.close()
        except BrokenPipeError:
            return self.refuse(500, "error writing to stdin", "internal")
        self.answer(200, {})


class StandIn:
    def __init__(self):
        self.requests = []
        self.machines = []
        self._faults = []
        self._lock = threading.Lock()
        self._directory = tempfile.mkdtemp(prefix="bf-e2b-", dir="/var/tmp")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        # Without both addresses, a client would turn to the real service.
        self.env = {"E2B_API_KEY": KEY, "E2B_API_URL": self.url, "E2B_SANDBOX_URL": self.url}
        self.env.update({name: None for proxy in PROXIES for name in (proxy, proxy.upper())})

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        for machine in self.machines:
            machine.destroy()
        self._server.server_close()
        remove_tree(self._directory)

    def create(self, asked):
        with self._lock:
            self.machines.append(Machine(f"box{len(self.machines)}", self._directory, asked))
            return self.machines[-1]

    def alive(self):
        for machine in self.machines:
            if time.monotonic() > machine.expires:
                machine.destroy()
        return [machine for machine in self.machines if machine.alive]

    def find(self, name):
        return next((machine for machine in self.alive() if machine.id == name), None)

    def fail(self, pattern, reply, times=1):
        """reply(handler) answers the next requests whose line, or else body, has the pattern."""
        self._faults += [(pattern, reply)] * times

    def take_fault(self, request):
        with self._lock:
            for index, (pattern, reply) in enumerate(self._faults):
                if pattern in request.line or pattern.encode() in request.body:
                    del self._faults[index]
                    return reply
        return None

    def sent(self, pattern):
        return [request for request in self.requests if pattern in request.line]


def missing():
    """Why the stand-in cannot run here, or None."""
    trial = "command -v nsenter setpriv && bwrap --unshare-all --ro-bind / / --proc /proc true"
    works = subprocess.run(["bash", "-c", trial], capture_output=True).returncode == 0
    return None if works else "the E2B stand-in needs a working bubblewrap, and util-linux"
