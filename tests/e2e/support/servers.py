"""Servers on the host's loopback, for a `with` block. Each has a `port` of its own."""

import functools
import http.server
import socket
import socketserver
import threading


def free_port():
    """A port on which nothing listens just now."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def pins(*names):
    """A config that leads these names to the host's loopback."""
    return "network:\n  hosts: {%s}\n" % ", ".join(f'"{name}": 127.0.0.1' for name in names)


class Server(socketserver.ThreadingTCPServer):
    """Serves in a thread. `connections` counts those that it accepted."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, handler, address="127.0.0.1"):
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, 0), handler)
        self.port = self.server_address[1]
        self.connections = 0

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(65536):
            self.request.sendall(data)


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Greeting(Quiet):
    def do_GET(self):
        body = f"hello {self.headers['Host'].rpartition(':')[0]}\n".encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def echo_server(address="127.0.0.1"):
    """Sends back whatever it gets."""
    return Server(Echo, address)


def http_server(directory=None, address="127.0.0.1"):
    """Serves a directory's files. Without one, every GET gives "hello HOST" and a newline."""
    handler = functools.partial(Quiet, directory=str(directory)) if directory else Greeting
    return Server(handler, address)
