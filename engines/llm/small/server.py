"""As much of llama-server's API as the app uses, on loopback and behind a key."""

import json
import secrets
import select
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.llm.checkpoint import described, parameters_in
from sonia_tui.engines.llm.small.completion import Completion
from sonia_tui.engines.llm.small.network import Network
from sonia_tui.engines.llm.small.slot import Slot
from sonia_tui.engines.llm.small.vocabulary import Vocabulary


@contextmanager
def listening(parameters: Mapping[str, Any]) -> Iterator[str]:
    with _Server(parameters) as server:
        threading.Thread(target=server.serve_forever, args=(None,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"


class _Server(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self._parameters, source = parameters, Path(parameters["source"])
        self.vocabulary, self.authorisation = Vocabulary(source), f"Bearer {parameters['key']}"
        longest = described(source, "config")["max_position_embeddings"]
        self.context: int = min(parameters["context"], longest)
        self._slots: list[Slot] = []
        self._loading = threading.Lock()
        self.pages = {
            "/v1/models": {"data": [{"meta": {"n_params": parameters_in(source)}}]},
            "/props": {"default_generation_settings": {"n_ctx": self.context}},
        }
        super().__init__(("127.0.0.1", 0), _Handler)

    def slot(self, number: int) -> Slot:
        """The first request loads the graph, which would otherwise be a third of the start."""
        with self._loading:
            if not self._slots:
                source, graph = (Path(self._parameters[key]) for key in ("source", "graph"))
                network = Network(source, graph, self._parameters["threads"], self.context)
                self._slots = [Slot(network) for _ in range(self._parameters["slots"])]
        return self._slots[number]


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        given = self.headers.get("Authorization", "").encode()
        if not (is_ours := secrets.compare_digest(given, self.server.authorisation.encode())):
            self._answer(401, {})
        return is_ours

    def do_GET(self) -> None:
        page = self.server.pages.get(self.path)
        self._answer(200 if page else 404, page or {})

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            completion = Completion(body, self.server.vocabulary, self.server.context)
            slot = self.server.slot(body["id_slot"])
        except (ValueError, SoniaError) as error:
            self._answer(400, {"error": {"message": str(error)}})
            return
        with slot.lock, suppress(ConnectionError):
            self.send_response(200)
            self.end_headers()
            chunks = completion.chunks(slot)
            # All of the request has been read, so anything more is the app hanging up.
            while not select.select([self.connection], [], [], 0)[0] and (x := next(chunks, None)):
                self.wfile.write(f"data: {json.dumps(x)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _answer(self, status: int, page: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(page).encode())
