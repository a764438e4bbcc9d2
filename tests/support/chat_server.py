"""A scriptable OpenAI-compatible server whose chat template is as strict as the strictest.

    with ChatServer() as server:
        server.script("Hello.", Reply(calls=[("set_timer", {"seconds": 60})]), Reply(status=500))
        settings = replace(settings, llm_base_url=server.url)

Replies are used in order, then `server.default`. Prefills and judges' questions use none up.
"""

import json
import re
import select
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

DONE = b"data: [DONE]\n\n"
JUDGE_TOKENS = 4


@dataclass
class Reply:
    text: str | Sequence[str] = ""  # a string streams word by word, a list delta by delta
    calls: Sequence[tuple[str, object]] = ()  # name, and arguments as a dict or as raw text
    delay: float = 0.0  # before the first byte
    pace: float = 0.0  # between deltas
    hold: threading.Event | None = None  # the stream stays open after the text until this is set
    cut: bool = False  # the connection drops after the text
    status: int = 200  # with another status, `text` is the error's message
    raw: Iterable[bytes] | None = None  # the body, in place of text and calls
    error: object = None  # an error's whole body, as JSON or as text
    retry_after: str = ""


def event(document):
    return f"data: {json.dumps(document, ensure_ascii=False)}\n\n".encode()


def chunk(finish=None, **delta):
    return event({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def template_fault(messages):
    """Why a strict template would reject these messages, or None."""
    previous, unanswered = "system", []
    for position, message in enumerate(messages):
        role, calls = message["role"], message.get("tool_calls", [])
        if role == "system" and position == 0:
            continue
        if unanswered:
            if role != "tool" or message["tool_call_id"] != unanswered.pop(0):
                return f"message {position}: a tool call lacks its result"
        elif role != ("user" if previous in ("system", "assistant") else "assistant"):
            return f"message {position}: {role} may not follow {previous}"
        if role != "tool" and not calls and not text_of(message).strip():
            return f"message {position} is empty"
        for call in calls:
            if not call["id"] or not isinstance(json.loads(call["function"]["arguments"]), dict):
                return f"message {position}: a tool call is malformed"
            unanswered.append(call["id"])
        previous = role
    if unanswered or previous not in ("user", "tool"):
        return "there is nothing to answer"
    return None


def tokens_in(body):
    return len(json.dumps([body["messages"], body.get("tools", [])], ensure_ascii=False)) // 4


class ChatServer:
    def __init__(self, context=32_768, key="", port=0):
        self.context = context
        self.key = key
        self.default = "Okay."  # a string, a Reply, or a function from the request to either
        # From a judge's request to its word. By default the turn is over and the call was wanted.
        self.judge = lambda body: "REPLY" if "LISTEN" in text_of(body["messages"][0]) else "YES"
        self.pages = {"/v1/models": {"data": [{"id": "fake", "max_model_len": context}]}}
        self.requests, self.prefills, self.judged = [], [], []  # request bodies
        self.rejected = []  # why the template or the context refused a request
        self.hangups = 0  # replies that the client walked out on
        self.closed = threading.Event()
        self._script = deque()
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.chat = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closed.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        self._script.extend(replies)

    def answer(self, body):
        if fault := template_fault(body["messages"]):
            self.rejected.append(fault)
            return Reply(fault, status=500)
        if tokens_in(body) > self.context:
            self.rejected.append("overflow")
            return Reply("the request exceeds the available context size", status=400)
        if body.get("max_tokens") == 1:
            self.prefills.append(body)
            reply = "Okay"
        elif body.get("max_tokens") == JUDGE_TOKENS:
            self.judged.append(body)
            reply = self.judge
        else:
            self.requests.append(body)
            reply = self._script.popleft() if self._script else self.default
        reply = reply(body) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self._authorised():
            page = self.server.chat.pages.get(self.path)
            self._send_json(200 if page else 404, page or {"error": {"message": "Not found"}})

    def do_POST(self):
        self.close_connection = True
        size = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(size)) < size:  # the client has gone
            return
        body = json.loads(data)
        if urlsplit(self.path).path != "/v1/chat/completions":  # as a proxy, it gets a whole URL
            self._send_json(404, {"error": {"message": "Not found"}})
        elif self._authorised():
            try:
                self._send_reply(self.server.chat.answer(body))
            except ConnectionError:
                self.server.chat.hangups += 1

    def _authorised(self):
        key, given = self.server.chat.key, self.headers.get("Authorization")
        if key and given != f"Bearer {key}":
            self._send_json(401, {"error": {"message": f"Incorrect key: {given}"}})
            return False
        return True

    def _send_json(self, status, document, retry_after=""):
        body = (document if isinstance(document, str) else json.dumps(document)).encode()
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _send_reply(self, reply):
        self._pause(reply.delay)
        if not reply.status:  # it hangs up
            return
        if reply.status != 200:
            error = reply.error or {"error": {"message": reply.text}}
            self._send_json(reply.status, error, reply.retry_after)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        for data in self._events(reply) if reply.raw is None else reply.raw:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self._pause(reply.pace)
        if not reply.cut:
            self.wfile.write(b"0\r\n\r\n")

    def _events(self, reply):
        text = reply.text
        for delta in re.findall(r"\s*\S+|\s+", text) if isinstance(text, str) else text:
            yield chunk(content=delta)
        while reply.hold and not reply.hold.is_set():
            self._pause(0.01)
        for index, (name, arguments) in enumerate(reply.calls):
            written = arguments if isinstance(arguments, str) else json.dumps(arguments)
            function = {"name": name, "arguments": written}
            call = {"index": index, "id": f"call_{index}", "type": "function", "function": function}
            yield chunk(tool_calls=[call])
        if not reply.cut:
            yield chunk("tool_calls" if reply.calls else "stop") + DONE

    def _pause(self, seconds):
        """Wait, but notice at once that the client has gone."""
        gone = seconds and select.select([self.connection], [], [], seconds)[0]
        if gone or self.server.chat.closed.is_set():
            raise ConnectionAbortedError
