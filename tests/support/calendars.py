"""iCalendar files, and a server of them."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

_UIDS = count()


def event(title, start, end="", *more, uid=None):
    """`start` and `end` are a value, or parameters and a value."""
    times = [("DTSTART", start), ("DTEND", end)]
    lines = [f"{name}{';' if '=' in value else ':'}{value}" for name, value in times if value]
    lines += [f"UID:{uid or next(_UIDS)}", f"SUMMARY:{title}", *more]
    return "\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def zone(name, offset):
    times = f"DTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    return f"BEGIN:VTIMEZONE\nTZID:{name}\nBEGIN:STANDARD\n{times}\nEND:STANDARD\nEND:VTIMEZONE"


# Of the fixture `rome`, in which it is 10:00 on Wednesday the 24th.
WEEK = calendar(
    "X-WR-CALNAME:Home",
    event("Standup", "20270301T090000", "20270301T091500", "RRULE:FREQ=WEEKLY;BYDAY=MO,WE"),
    event("Lunch with Anna", "20270324T123000", "20270324T133000", "LOCATION:Da Mario"),
    event("Dentist", "20270324T150000", "20270324T160000", "LOCATION:Via Roma 1\\, Milan"),
    event("Budget review", "20270325T100000", "20270325T113000"),
    event("Yoga", "20270325T110000", "20270325T120000"),
    event("Emma's birthday", "VALUE=DATE:20270326", "", "TRANSP:TRANSPARENT"),
    event("Lake trip", "VALUE=DATE:20270403", "VALUE=DATE:20270405"),
)


class CalendarServer:
    def __init__(self, body=WEEK, tls=None):
        self.status, self.body, self.paths = 200, body, []
        self.may_answer = threading.Event()
        self.may_answer.set()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                outer.paths.append(self.path)
                outer.may_answer.wait()
                self.send_response(302 if self.path == "/moved" else outer.status)
                self.send_header("Location", "/basic.ics")
                self.end_headers()
                self.wfile.write(outer.body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client may hang up on a long answer
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}/private-5ecre7/basic.ics?key=70ken"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()
