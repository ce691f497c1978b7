"""A chat-completions server on loopback. It grades by the document's text, which names a fault."""

import json
import re
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = re.search("<document>\n(.*)\n</document>", request["messages"][0]["content"])[1]
        with server.lock:
            server.seen[text] += 1
            server.requests.append((self.path, self.headers["Authorization"], request))
            server.azure_key = self.headers["api-key"]
            server.now += 1
            server.most = max(server.most, server.now)
        server.closing.wait(30 if text == "hang" else server.delay)
        with server.lock:
            server.now -= 1
        status, body = server.refuses(request) or self.reply(text, request)
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("retry-after-ms", str(server.retry_after_ms))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            while text == "trickle" and not server.closing.wait(0.1):
                self.wfile.write(b"\n")
            self.wfile.write(body.encode())

    def reply(self, text, request):
        word, _, rest = text.partition(" ")
        if word == "status":
            words = f"no, {self.headers['Authorization']}{rest[3:]}"
            return int(rest[:3]), json.dumps({"error": {"message": words}})
        if word == "busy" and self.server.seen[text] < 3:
            return 429, "{}"
        if word == "raw":
            return 200, rest
        choice = {"message": {"content": rest}, "finish_reason": "stop"}
        if word == "ponder" and request["max_completion_tokens"] < 2000:
            choice = {"message": {"content": "So the grade is 1, but"}, "finish_reason": "length"}
        return 200, json.dumps({"choices": [choice]})

    def log_message(self, *arguments):
        pass


@contextmanager
def model_server(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.lock, server.closing = threading.Lock(), threading.Event()
    server.seen, server.requests, server.now, server.most, server.delay = Counter(), [], 0, 0, 0
    server.refuses, server.retry_after_ms = lambda request: None, 1
    server.address = f"http://127.0.0.1:{server.server_port}/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", server.address)
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    monkeypatch.setenv("RANKSCOPE_JUDGE_MODEL", "tiny")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.closing.set()
        server.shutdown()
        server.server_close()
