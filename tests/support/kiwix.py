"""Kiwix's catalogue, load balancer and mirrors on loopback. It can misbehave.

The feed and its filter follow libkiwix (static/templates/catalog_v2_entries.xml and
catalog_v2_entry.xml, src/server/internalServer.cpp), and the metalink follows mod_mirrorbrain.c
in kiwix/minibrain.
"""

import hashlib
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

BLOCK = 16_384


@pytest.fixture
def kiwix(monkeypatch):
    """It is the catalogue of every process that the test starts."""
    with FakeKiwix() as server:
        monkeypatch.setenv("SONIA_KIWIX_URL", server.url)
        yield server
        server.shutdown()


def small_zim(path, title="Best of Wikipedia"):
    """A real ZIM file of one article and one redirect. Gives its bytes."""
    from libzim.writer import Creator, Hint, Item, StringProvider

    class Article(Item):
        def get_path(self):
            return "Tea"

        get_title = get_path

        def get_mimetype(self):
            return "text/html"

        def get_contentprovider(self):
            return StringProvider("<html><body><p>Tea is a drink.</p></body></html>")

        def get_hints(self):
            return {Hint.FRONT_ARTICLE: True}

    with Creator(path).config_indexing(True, "eng") as creator:
        creator.add_item(Article())
        creator.add_redirection("Chai", "Chai", "Tea", {Hint.FRONT_ARTICLE: True})
        for name, value in {"Title": title, "Language": "eng", "Date": "2026-09-14"}.items():
            creator.add_metadata(name, value)
    return path.read_bytes()


@dataclass
class Published:
    content: bytes
    name: str = "wikipedia_en_top"
    flavour: str = "mini"
    month: str = "2026-09"
    listed_size: int | None = None  # in place of the true ones
    stated_size: int | None = None
    stated_file: str = ""
    has_checksum: bool = True

    @property
    def file(self):
        return "_".join(filter(None, (self.name, self.flavour, self.month))) + ".zim"


class FakeKiwix(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.books = []
        # Each has one of the manners in `_send_file`. The load balancer redirects to the last.
        self.mirrors = {"near": "good", "far": "good"}
        self.instead = None  # the status and body of every answer
        self.budget = None  # bytes of files to send in all, before every answer is cut
        self.block_seconds = 0
        self.requests = []
        self.sent = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, content, **details):
        self.books.append(Published(content, **details))
        return self.books[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append(self.path)
        place, _, file = url.path.strip("/").partition("/")
        book = next((b for b in server.books if b.file == file.removesuffix(".meta4")), None)
        with suppress(ConnectionError):
            if server.instead:
                self._answer(*server.instead)
            elif url.path == "/catalog/v2/entries":
                self._answer(200, self._feed(parse_qs(url.query)))
            elif not book:
                self._answer(404, "<html>Not Found</html>")
            elif place != "zim":
                self._send_file(book.content, server.mirrors[place])
            elif file.endswith(".meta4"):
                self._answer(200, self._metalink(book))
            else:
                self._answer(302, "", Location=f"{server.url}/{[*server.mirrors][-1]}/{file}")

    def _feed(self, query):
        found = [book for book in self.server.books if book.name in query.get("name", [book.name])]
        page = found[: int(query.get("count", [10])[0])]
        return f"""<?xml version="1.0" encoding="UTF-8"?>
            <feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/terms/">
              <id>{uuid.uuid4()}</id><link rel="start" href="/catalog/v2/root.xml"/>
              <title>Filtered Entries</title><totalResults>{len(found)}</totalResults>
              <startIndex>0</startIndex><itemsPerPage>{len(page)}</itemsPerPage>
              {"".join(map(self._entry, page))}
            </feed>"""

    def _entry(self, book):
        size = -(-len(book.content) // 1024) * 1024  # libkiwix keeps whole kibibytes
        return f"""<entry>
              <id>urn:uuid:{uuid.uuid4()}</id><title>A book</title>
              <updated>{book.month}-14T00:00:00Z</updated><language>eng</language>
              <name>{book.name}</name><flavour>{book.flavour}</flavour>
              <link rel="http://opds-spec.org/image/thumbnail" href="/catalog/v2/illustration/"/>
              <link type="text/html" href="/content/{book.file.removesuffix(".zim")}"/>
              <author><name>Somebody</name></author><publisher><name>openZIM</name></publisher>
              <dc:issued>{book.month}-14T00:00:00Z</dc:issued>
              <link rel="http://opds-spec.org/acquisition/open-access" type="application/x-zim"
                href="{self.server.url}/zim/{book.file}.meta4" length="{book.listed_size or size}"/>
            </entry>"""

    def _metalink(self, book):
        md5, sha1, sha256 = (
            hashlib.new(kind, book.content).hexdigest() for kind in ("md5", "sha1", "sha256")
        )
        hashes = f"""<hash type="md5">{md5}</hash><hash type="sha-1">{sha1}</hash>
            <hash type="sha-256">{sha256}</hash>
            <pieces length="4194304" type="sha-1"><hash>{sha1}</hash></pieces>"""
        mirrors = [
            f'<url location="de" priority="{rank}">{self.server.url}/{name}/{book.file}</url>'
            for rank, name in enumerate(self.server.mirrors, 1)
        ]
        return f"""<?xml version="1.0" encoding="UTF-8"?>
            <metalink xmlns="urn:ietf:params:xml:ns:metalink">
              <publisher><name>Kiwix project</name><url>{self.server.url}</url></publisher>
              <file name="{book.stated_file or book.file}">
                <size>{book.stated_size or len(book.content)}</size>
                {hashes * book.has_checksum}
                <!-- Found {len(mirrors)} mirrors -->{"".join(mirrors)}
              </file>
            </metalink>"""

    def _send_file(self, content, manner):
        if manner in ("gone", "a page", "loops"):
            status = {"gone": 404, "a page": 200, "loops": 302}[manner]
            self._answer(status, "<html>Sorry</html>", Location=self.path)
            return
        asked = None if manner == "ignores ranges" else self.headers.get("Range")
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        start += manner == "skips a byte"
        body = content[start:]
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        if manner != "endless":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self._trickle(
            {"corrupts": body[::-1], "cuts": body[: 3 * BLOCK]}.get(manner, body),
        )
        while manner == "endless":
            self.wfile.write(bytes(BLOCK))

    def _trickle(self, body):
        server = self.server
        if server.budget is not None:
            body = body[: max(0, server.budget - server.sent)]
        for start in range(0, len(body), BLOCK):
            server.sent += len(block := body[start : start + BLOCK])
            self.wfile.write(block)
            time.sleep(server.block_seconds)

    def _answer(self, status, text, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
