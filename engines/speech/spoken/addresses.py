"""Web and e-mail addresses, paths and file names."""

import re
from urllib.parse import unquote

from sonia_tui.engines.speech.spoken.lexicon import Lexicon
from sonia_tui.engines.speech.spoken.numbers import Numbers

_DOMAINS = (
    "com|org|net|edu|gov|int|info|io|ai|app|dev|co|me|tv|fm|eu|uk|us|it|de|fr|es|ch|nl|ca|au|jp"
    "|xyz|local"
)
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|odt|rtf|csv|tsv|jsonl?|toml|ya?ml|xml|ini|cfg|conf|env|lock"
    "|log|bak|tmp|html?|css|[jt]sx?|pyi?|ipynb|rb|rs|go|java|kt|swift|cpp|cs|php|lua|sql|db|sh|zsh"
    "|bat|exe|dll|so|bin|iso|dmg|pkg|deb|apk|zip|tar|t?gz|xz|7z|rar|png|jpe?g|gif|svg|webp|heic"
    "|wav|mp[34]|m4a|flac|ogg|mov|mkv|avi|ics|epub|gguf|onnx"
)
_IP = r"\d{1,3}(?:\.\d{1,3}){3}"
_OPENERS, _CLOSERS = "\"'“‘«([<", "\"'”’»)]>.,;:!?…"
_LONGEST = 200
_MOST_SEGMENTS, _LONGEST_WEB_PATH = 2, 32

_CANDIDATE = re.compile(r"(?<![^\s—])(?=[^\s—]*?[./\\@_][^\s—])[^\s—]++")
_ELIDED = re.compile(r"[^\W\d_]{1,6}['’]")
_SCHEME = re.compile(r"[a-z]{2,10}://|mailto:", re.IGNORECASE)
_SITE = re.compile(
    rf"(?:(?i:www)\.[\w.-]+|(?:[\w-]++\.)+(?:{_DOMAINS})|localhost|{_IP}(?=[:/]))"
    r"(?::\d+)?(?:[/?#](?!\d\d?$).*)?"
)
_NAME = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?:~|\.\.?|\$[A-Z_]+)/.*|/(?!\d+$)[\w.].*|[A-Za-z]:/.*|.*\\.*"
    r"|[^\W\d][\w.-]*(?:/[\w.-]+)*/"
    rf"|[\w./-]*\w\.(?:{_EXTENSIONS}|(?<=\w\w\.)(?:[ch]|{_EXTENSIONS.upper()}))(?::\d+)?"
    r"|\.[a-zA-Z][\w./-]+|@\w+|[^\W_]++(?:_[^\W_]++)+"
)
_PIECE = re.compile(r"\d+|[^\W\d_]+|\S")
_READABLE = re.compile(r"(?:[^\W\d_]++\d?(?![^\W_])|(?<![^\W_])\d{1,4}+(?![^\W_])|[-_.~@() ])++")


class Addresses:
    def __init__(self, lexicon: Lexicon, numbers: Numbers) -> None:
        self._names: dict[str, str] = lexicon.data["names"]
        self._numbers = numbers

    def __call__(self, text: str) -> str:
        return _CANDIDATE.sub(self._word, text)

    def _word(self, found: re.Match[str]) -> str:
        word = found[0]
        start = len(word) - len(word.lstrip(_OPENERS))
        if elided := _ELIDED.match(word, start):
            start = elided.end()
        address = word[start:].rstrip(_CLOSERS)
        if not (words := self._address(address)):
            return word
        before, after = word[:start], word[start + len(address) :]
        if after.count(")") > before.count("(") and "(" in address:
            after = after.replace(")", "", 1)
        return before.removesuffix("<") + words + after.removeprefix(">")

    def _address(self, address: str) -> str:
        if scheme := _SCHEME.match(address):
            rest = address[scheme.end() :][:_LONGEST]
            is_site = scheme[0].endswith("/") and not rest.startswith("/")
            return self._site(rest) if is_site else self._spelt(rest.partition("?")[0])
        if _SITE.fullmatch(address[:_LONGEST]):
            return self._site(address[:_LONGEST])
        return self._spelt(address) if len(address) < _LONGEST and _NAME.fullmatch(address) else ""

    def _site(self, address: str) -> str:
        """The host, and the path if it is short and made of words."""
        host, *segments = re.split("[?#]", address)[0].rstrip("/").split("/")
        host = re.sub(r"(?i)^www\.", "", host.rpartition("@")[2])
        if re.match(_IP, host):
            host = re.sub(r"(?<=\d)(?=\d)", " ", host)
        segments = [unquote(segment) for segment in segments]
        is_short = len(segments) <= _MOST_SEGMENTS and len("".join(segments)) <= _LONGEST_WEB_PATH
        if not is_short or not all(map(_READABLE.fullmatch, segments)):
            segments = []
        return self._spelt("/".join([host, *(re.sub("[-_()]", " ", each) for each in segments)]))

    def _spelt(self, address: str) -> str:
        return " ".join(filter(None, map(self._piece, _PIECE.findall(address.rstrip("/\\")))))

    def _piece(self, piece: str) -> str:
        if piece.isdecimal():
            return self._numbers.whole(piece) if len(piece) < 3 else self._numbers.digits(piece)
        return piece if piece.isalnum() else self._names.get(piece, "")
