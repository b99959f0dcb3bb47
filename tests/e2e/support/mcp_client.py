"""A client that speaks raw JSON-RPC to `bailiff mcp`."""

import json
import os
import select
import subprocess

from box import PATIENCE

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
STATELESS = {VERSION_KEY: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}


def message(method, id=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | (
        {} if id is None else {"id": id}
    )


def text(result):
    return "\n".join(block["text"] for block in result["content"])


class Client:
    def __init__(self, box, *flags, version="2025-11-25", **options):
        self.server = box.start("mcp", *flags, stdin=subprocess.PIPE, text=False, **options)
        self.unread = []
        self._bytes = b""
        self._last_id = 1000
        if version:
            self.hello = self.ask("initialize", protocolVersion=version, capabilities={})["result"]
            self.send(message("notifications/initialized"))

    def write(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, value):
        self.write(json.dumps(value).encode() + b"\n")

    def read(self):
        """The next line, which must be JSON; None at the end."""
        while b"\n" not in self._bytes:
            assert select.select([self.server.stdout], [], [], PATIENCE)[0], "the server is silent"
            if not (more := os.read(self.server.stdout.fileno(), 1 << 16)):
                assert self._bytes == b""
                return None
            self._bytes += more
        line, self._bytes = self._bytes.split(b"\n", 1)
        return json.loads(line)

    def expect(self, wanted):
        while not (found := [seen for seen in self.unread if wanted(seen)]):
            self.unread.append(self.read())
            assert self.unread[-1] is not None, self.server.stderr.read()
        self.unread.remove(found[0])
        return found[0]

    def response(self, id):
        return self.expect(lambda seen: "id" in seen and seen["id"] == id)

    def notice(self, name):
        return self.expect(lambda seen: seen.get("method") == f"notifications/{name}")["params"]

    def begin(self, method, **params):
        self._last_id += 1
        self.send(message(method, self._last_id, **params))
        return self._last_id

    def ask(self, method, **params):
        return self.response(self.begin(method, **params))

    def start(self, tool, /, **arguments):
        return self.begin("tools/call", name=tool, arguments=arguments)

    def result(self, id):
        return self.response(id)["result"]

    def call(self, tool, /, **arguments):
        return self.result(self.start(tool, **arguments))

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["result"]["tools"]}

    def close(self):
        """Ends the input, and returns every message that was not expected."""
        self.server.stdin.close()
        rest = list(iter(self.read, None))
        assert self.server.wait(PATIENCE) == 0
        return self.unread + rest
