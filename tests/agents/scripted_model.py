"""Runs an agent against a model that makes scripted tool calls.

    unshare --net python3 scripted_model.py CALLS.json RESULTS.json AGENT [ARGUMENT...]

CALLS is a list of [tool, input]. RESULTS gets what the agent told the model about each call. The
model answers on loopback in the streaming formats of Anthropic, OpenAI and Google.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8377
SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def anthropic_results(request):
    blocks = [b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]]
    return [block["content"] for block in blocks if block["type"] == "tool_result"]


def anthropic_events(number, call):
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_results(request):
    return [item["output"] for item in request["input"] if item.get("type", "").endswith("call_output")]


def openai_events(number, call):
    if not call:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    elif isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": call[0], "input": call[1]}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": call[0], "arguments": json.dumps(call[1])}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def google_results(request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def google_events(_number, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


FORMATS = {
    "/v1/messages": (anthropic_results, anthropic_events),
    "/v1/responses": (openai_results, openai_events),
    ":streamGenerateContent": (google_results, google_events),
}


class Model(BaseHTTPRequestHandler):
    def log_request(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        known = [ending for ending in FORMATS if self.path.split("?")[0].endswith(ending)]
        if not known:
            self.send_error(404)
            return
        read_results, make_events = FORMATS[known[0]]
        request = json.loads(body)
        results = read_results(request)
        if len(results) > len(self.server.results):
            self.server.results = results
        # A request without tools is the agent's own, for a title or a summary.
        calls = self.server.calls[len(results) :] if request.get("tools") else []
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in make_events(len(results), calls[0] if calls else None):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


def main(calls, results, *agent):
    with socket.socket() as control:
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this under `unshare --net`"
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.calls, server.results = json.loads(Path(calls).read_text()), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    status = subprocess.run(agent, check=False).returncode
    Path(results).write_text(json.dumps(server.results))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
