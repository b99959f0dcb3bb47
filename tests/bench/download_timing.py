"""The server and the figures of the `download` benchmark."""

import contextlib
import http.server
import statistics
import threading
from typing import Callable, Iterator

BLOCK = bytes(1_000_000)
BLOCKS = 1000
ROUNDS = 7


class Zeros(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(200)
        self.send_header("Content-Length", str(BLOCKS * len(BLOCK)))
        self.end_headers()
        for _ in range(BLOCKS):
            self.connection.sendall(BLOCK)


@contextlib.contextmanager
def server() -> Iterator[int]:
    """Yields its port."""
    with http.server.HTTPServer(("127.0.0.1", 0), Zeros) as serving:
        threading.Thread(target=serving.serve_forever, daemon=True).start()
        yield serving.server_port
        serving.shutdown()


def measure(direct: Callable[[], float], sandboxed: Callable[[], float]) -> None:
    """Each downloads once, and returns the milliseconds that it took."""
    rounds = [(direct(), sandboxed()) for _ in range(ROUNDS)]
    rates = [BLOCKS * 1000 / statistics.median(times) for times in zip(*rounds)]
    for name, rate in zip(("direct", "sandboxed"), rates):
        print(f"  {name:<24} {rate:7,.0f} MB/s")
    print(f"  ratio {rates[1] / rates[0]:.2f} (target: at least 0.50)")
