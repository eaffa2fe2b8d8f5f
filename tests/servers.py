"""A real SPARQL server on loopback, and one in front of it that plays faults."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pyoxigraph as ox

OXIGRAPH = Path(sys.executable).with_name("oxigraph")


@contextmanager
def oxigraph_server(folder, *files):
    for file in files:
        subprocess.run(
            [OXIGRAPH, "load", "-l", folder, "-f", file], check=True, capture_output=True
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [OXIGRAPH, "serve", "-l", folder, "-b", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "Listening" in server.stderr.readline()
            yield f"http://127.0.0.1:{port}/query"
        finally:
            server.terminate()


class Loopback(ThreadingHTTPServer):
    """Serves on a free port for the length of a `with` block."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Scripted(Loopback):
    """`fault(number, query, answer)` may return another status, headers and body."""

    def __init__(self, file, fault):
        super().__init__(_Handler)
        self.graph = ox.Store()
        self.graph.load(path=file)
        self.fault = fault
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(urlsplit(self.path).query)

    def do_POST(self):
        self._answer(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _answer(self, form):
        (query,) = parse_qs(form)["query"]
        server = self.server
        server.requests.append((time.monotonic(), query, self.headers))
        answer = server.graph.query(query).serialize(format=ox.QueryResultsFormat.JSON)
        status, headers, body = server.fault(len(server.requests), query, answer) or (
            200,
            {},
            answer,
        )
        self.send_response(status)
        for name, value in {"Content-Type": "application/sparql-results+json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
