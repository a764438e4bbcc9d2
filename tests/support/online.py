"""Stand-ins for Open-Meteo, SearXNG and MediaWiki's query API, after their sources."""

import json
import re
import threading
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sonia_tui.tools.words import folded

# Names, kind, inhabitants, country, region and district. An Italian name follows a slash.
ATLAS = """
Paris/Parigi|PPLC|2138551|FR|Île-de-France
Paris|PPLA2|24782|US|Texas|Lamar
Parish|PPL|450|US|New York
Austin|PPLA|961855|US|Texas
Austin|PPLA2|24563|US|Minnesota
London/Londra|PPLC|8961989|GB|England/Inghilterra
London|PPL|422324|CA|Ontario
Portland|PPLA2|652503|US|Oregon|Washington
Portland|PPLA2|66881|US|Maine
Richmond|PPL|209937|CA|British Columbia
Richmond|PPL|109708|US|California
Perth|PPLA|1896548|AU|Western Australia
Perth|PPLA2|47350|GB|Scotland/Scozia
Newport|PPLA2|161506|GB|Wales/Galles
Newport|PPLA2|24884|GB|England/Inghilterra
Charleston|PPLA2|132609|US|South Carolina
Charleston|PPLA|46838|US|West Virginia
Washington|PPLC|689545|US|District of Columbia
New York City|PPL|8804190|US|New York
Kansas City|PPL|475378|US|Missouri
Salt Lake City|PPLA|200567|US|Utah
St Louis|PPLA2|315685|US|Missouri
Los Angeles|PPLA2|3898747|US|California
Indianapolis|PPLA|887642|US|Indiana
Ontario|PPL|171214|US|California
Billings|PPLA2|117116|US|Montana
Athens|PPLA2|127315|US|Georgia
Tbilisi|PPLC|1049498|GE|Tbilisi
Texas|PPL|900|AU|Queensland
Texas City|PPL|47618|US|Texas
Tuscany|PPLX|19700|CA|Alberta
Milan/Milano|PPLA|1371498|IT|Lombardy/Lombardia|Milan/Città metropolitana di Milano
Como|PPLA2|84808|IT|Lombardy/Lombardia|Provincia di Como
Castro|PPLA3|2400|IT|Apulia/Puglia|Provincia di Lecce
Castro|PPLA3|1300|IT|Lombardy/Lombardia|Provincia di Bergamo
Greenwich|PPLX|30578|GB|England/Inghilterra
Singapore|PCLI|5638676|SG
Singapore|PPLC|3547809|SG
France/Francia|PCLI|66987244|FR
Europe/Europa|CONT|741000000|
"""
COUNTRIES = {
    "FR": "France/Francia", "US": "United States/Stati Uniti", "GB": "United Kingdom/Regno Unito",
    "CA": "Canada", "AU": "Australia", "GE": "Georgia", "IT": "Italy/Italia", "SG": "Singapore",
}  # fmt: skip
PLACES = [[*row.split("|"), "", ""][:6] for row in ATLAS.strip().splitlines()]


def places_found(query):
    """By the start of a name, whole names first. No region is indexed, so a comma finds little."""
    asked, found = folded(query["name"]), []

    def local(names):
        return names.split("/")[-1 if query["language"] == "it" else 0]

    for row, (names, kind, people, country, region, district) in enumerate(PLACES, 1):
        known = {folded(names.split("/")[0]), folded(local(names))}
        if asked in known or (len(asked) > 2 and any(x.startswith(asked) for x in known)):
            place = {
                "name": local(names), "latitude": row, "longitude": int(names != "Greenwich"),
                "feature_code": kind, "population": int(people), "country_code": country,
                "country": local(COUNTRIES.get(country, "")), "admin1": local(region),
                "admin2": local(district),
            }  # fmt: skip
            rank = (asked not in known, -int(people), row)
            found.append((rank, {key: value for key, value in place.items() if value}))
    return [place for _, place in sorted(found)][: int(query["count"])]


def pages_found(query, articles):
    """In the order of their ids. `articles` has each title's opening, the best match first."""
    pages = []
    words = re.findall(r"\w+", query["gsrsearch"].lower())
    for title, text in articles.items():
        if all(word.removesuffix("s") in f"{title} {text}".lower() for word in words):
            if "exsentences" in query:
                sentences = re.split(r"(?<=[^A-Z]\.) ", text)
                text = " ".join(sentences[: int(query["exsentences"])])
            page = {"ns": 0, "title": title, "index": len(pages) + 1, "extract": text}
            is_marked = "pageprops" in query["prop"] and "may refer to" in text
            pages.append(page | ({"pageprops": {"disambiguation": ""}} if is_marked else {}))
    return pages[: int(query["gsrlimit"])][::-1]


class OnlineServer:
    def __init__(self):
        self.requests = []  # the path and query of each
        self.text = "The otter is a mammal (Lutrinae) that swims."
        self.agent = ""  # of the last
        self.articles = {}
        self.found = {}  # in place of SearXNG's usual fields
        self.nulls = ()  # the forecast's variables that have no values
        self.fault = None  # a status and a body
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                outer.requests.append((url.path, query := dict(parse_qsl(url.query))))
                outer.agent = self.headers["User-Agent"]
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
            found = places_found(query)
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
            daily |= {name: [None] * len(days) for name in self.nulls}
            current |= dict.fromkeys(self.nulls)
            return {
                "current": {name: current[name] for name in query["current"].split(",")},
                "daily": {name: daily[name] for name in ["time", *query["daily"].split(",")]},
            }
        if path == "/search":
            result = {"url": "https://example.org/otter", "title": "Otters", "content": self.text}
            empty = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
            usual = {"query": query["q"], "results": [result]} | {name: [] for name in empty}
            return usual | self.found
        pages = pages_found(query, self.articles or {"Otter": self.text})
        return {"batchcomplete": True} | ({"query": {"pages": pages}} if pages else {})
