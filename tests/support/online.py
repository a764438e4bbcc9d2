"""Stand-ins for Open-Meteo, SearXNG and MediaWiki's query API, in the shapes that they publish."""

import json
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOWNS = [
    {
        "name": "Paris",
        "latitude": 48.85,
        "longitude": 2.35,
        "country": "France",
        "admin1": "Île-de-France",
    },
    {
        "name": "Paris",
        "latitude": 33.66,
        "longitude": -95.56,
        "country": "United States",
        "admin1": "Texas",
    },
]


class OnlineServer:
    def __init__(self):
        self.requests = []  # the path and query of each
        self.text = "The otter is a mammal (Lutrinae) that swims."
        self.fault = None  # a status and a body
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                outer.requests.append((url.path, query := dict(parse_qsl(url.query))))
                status, body = outer.fault or (200, json.dumps(outer.answer(url.path, query)))
                self.send_response(status)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client may hang up on a long answer
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.addresses = {
            "weather_url": url,
            "geocoding_url": url,
            "wikipedia_url": url + "/{language}",
        }
        self.turned_on = self.addresses | {"weather": True, "wikipedia": True, "searxng_url": url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, query):
        if path == "/v1/search":  # with no match, there is no `results`
            found = [town for town in TOWNS if town["name"].lower() == query["name"].lower()]
            return {"generationtime_ms": 0.5} | ({"results": found} if found else {})
        if path == "/v1/forecast":
            days = range(int(query["forecast_days"]))
            daily = {
                "time": [str(date(2027, 3, 24) + timedelta(days=day)) for day in days],
                "weather_code": [63 if day == 1 else 2 for day in days],
                "temperature_2m_min": [4.4 + day for day in days],
                "temperature_2m_max": [12.6 + day for day in days],
                "precipitation_probability_max": [80 if day == 1 else None for day in days],
            }
            current = {"temperature_2m": 9.2, "weather_code": 0}
            return {
                "current": {name: current[name] for name in query["current"].split(",")},
                "daily": {name: daily[name] for name in ["time", *query["daily"].split(",")]},
            }
        if path == "/search":
            result = {"url": "https://example.org/otter", "title": "Otters", "content": self.text}
            return {"query": query["q"], "results": [result], "answers": [], "infoboxes": []}
        page = {"pageid": 1, "ns": 0, "title": "Otter", "index": 1, "extract": self.text}
        found = {"query": {"pages": [page]}} if "otter" in query["gsrsearch"] else {}
        return {"batchcomplete": True} | found
