"""A real OpenAI-compatible HTTP server on loopback, whose replies a test scripts."""

import base64
import io
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


def completion(text, finish="stop", **more):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish, **more}]}


def named(model, text="Yes"):
    return 200, {**completion(text)[1], "model": model}


def error(status, message, **more):
    return status, {"error": {"message": message, **more}}


def picture_in(request):
    url = request["messages"][0]["content"][0]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.reply(*self.server.models)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            self.server.requests.append(request)
            self.server.headers, self.server.path = self.headers, self.path
            number = len(self.server.requests)
        self.reply(*self.server.script(number, request))

    def reply(self, status, body, headers=None):
        if isinstance(body, Iterator):
            return self.trickle(body)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            for name, value in (headers or {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def trickle(self, pieces):
        self.close_connection = True
        with suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.lock = [], threading.Lock()
        self.models = 200, {"data": [{"id": "m"}]}
        # Called with a request's number, from 1, and its body.
        self.script = lambda number, request: completion("Yes")

    def handle_error(self, *_):
        pass  # a client that hangs up is part of several tests


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
