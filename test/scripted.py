"""A model's endpoint that follows a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Script(BaseHTTPRequestHandler):
    """A reply is a message's text, a whole choice, (status, body), or a function for one. The last repeats."""

    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        server.answering.wait(60)
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        reply = reply() if callable(reply) else reply
        if not isinstance(reply, tuple):
            choice = reply if isinstance(reply, dict) else {"message": {"content": reply}, "finish_reason": "stop"}
            reply = (200, json.dumps({"choices": [choice]}))
        try:
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(reply[1].encode())
        except ConnectionError:
            pass

    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"data": [{"id": "scripted"}]}')

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Script) as server:
        server.replies, server.requests, server.keys, server.answering = [], [], [], threading.Event()
        server.settings = {"base_url": f"http://127.0.0.1:{server.server_port}/v1", "model": "scripted"}
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()
