"""A model hub on loopback that speaks the real one's protocol, and can misbehave."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Also gives the test an empty hub cache, and a token that is not the user's."""
    from sonia_tui.engines.models import hub as client

    server = FakeHub()
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_TOKEN", "hf_for_tests")
    monkeypatch.setattr(client, "RETRY_SECONDS", 0)
    yield server
    server.close()


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # id -> name -> bytes
        self.commit = "a" * 40
        self.status = {}  # id -> the error that it answers with
        self.busy = []  # for each next request, the Retry-After of a 429, or None to serve it
        self.has_only_latest = False
        self.budget = None  # bytes of files to send in all, before every answer is cut
        self.per_answer = None  # bytes of a file to send in one answer
        self.corrupt = 0  # this many answers have a wrong byte
        self.honours_ranges = True
        self.claims = {}  # headers that replace the true ones
        self.requests = []
        self.sent = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stock(self, model):
        files = {name: f"{model.id} {name}".encode() for name in model.files}
        self.repos.setdefault(model.repo, {}).update(files)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers))
        path = unquote(urlsplit(self.path).path)
        repo, _, rest = path.removeprefix("/api/models").strip("/").partition("/resolve/")
        files, name = hub.repos.get(repo), rest.partition("/")[2]
        revision = rest.partition("/")[0]
        if hub.busy and (wait := hub.busy.pop(0)) is not None:
            self._answer(429, {"Content-Length": 0, "Retry-After": wait, "X-Error-Message": "Slow"})
        elif hub.has_only_latest and revision not in ("main", hub.commit):
            self._answer(404, {"Content-Length": 0})
        elif repo in hub.status or files is None or (name and name not in files):
            self._answer(hub.status.get(repo, 404), {"Content-Length": 0})
        elif name:
            self._send_file(files[name])
        else:
            body = json.dumps({"id": repo, "siblings": [{"rfilename": f} for f in files]}).encode()
            self._answer(200, {"Content-Length": len(body)}, body)

    do_HEAD = do_GET

    def _send_file(self, content):
        hub = self.server
        large = hashlib.sha256(content)
        small = hashlib.sha1(b"blob %d\0%s" % (len(content), content))
        etag = (large if len(content) > 1000 else small).hexdigest()
        asked = self.headers.get("Range") if hub.honours_ranges else None
        body = content[int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0 :]
        headers = {"ETag": f'"{etag}"', "X-Repo-Commit": hub.commit, "Content-Length": len(body)}
        if self.command == "HEAD":
            self._answer(200, headers | hub.claims)
            return
        if hub.corrupt:
            hub.corrupt -= 1
            body = bytes([body[0] ^ 1]) + body[1:]
        body = body[: hub.per_answer]
        if hub.budget is not None:
            body = body[: max(0, hub.budget - hub.sent)]
        hub.sent += len(body)
        self._answer(206 if asked else 200, headers, body)

    def _answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
