import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class MockServer(ThreadingHTTPServer):
    """A chat server on loopback. `respond(post, number)` gives a reply's text, or a fault.

    A fault is a status, its body and its headers, or None to hang up.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.lock = [], threading.Lock()
        self.respond = lambda post, number: '{"aspects": ["Other"]}'

    @property
    def posts(self):
        return [request["post"] for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        post = json.loads(body["messages"][-1]["content"])["post"]
        seen = {"path": self.path, "key": self.headers["Authorization"], "at": time.monotonic()}
        with self.server.lock:
            self.server.requests.append({**body, **seen, "post": post})
            reply = self.server.respond(post, len(self.server.requests))
        if isinstance(reply, str):
            reply = 200, {"choices": [{"message": {"role": "assistant", "content": reply}}]}, {}
        if reply:
            status, content, headers = reply
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with MockServer() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()
