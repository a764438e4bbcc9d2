"""Digits that are no amount: versions, IP addresses, telephone numbers."""

import re

from sonia_tui.engines.speech.spoken.lexicon import Lexicon
from sonia_tui.engines.speech.spoken.numbers import Numbers

_SOFTWARE = (
    "Python|Java|Ruby|PHP|Perl|Go|Rust|Swift|Kotlin|Node|js|TypeScript|Django|React|NumPy|CUDA|GCC|Git"
    "|PostgreSQL|MySQL|Linux|Ubuntu|Debian|Windows|Android|macOS|iOS|iPadOS|OS X|Firefox|Chrome"
    "|USB|HDMI|Bluetooth|HTTP|TLS|Web|GPT|Llama|Qwen"
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_TELEPHONE = (
    r"\+\d{1,3}(?:[ .-]?\(?\d{2,4}\)?){2,5}(?<=\d{3})|\+\d{1,3}(?:[ .-]\d{1,4}){3,6}|"
    r"\(\d{2,4}\) ?\d{3,4}[ -]?\d{3,4}|\d{3}[ .]\d{3}[ .]\d{4}|0\d{1,4}(?:[ -]\d{3,8}){1,3}|"
    r"(?<!\d-)(?=[\d-]{9})\d{1,5}(?:-\d{1,7}){2,6}|(?!\d\d0-\d{3}0)\d{3}-\d{4}"
)


class Codes:
    def __init__(self, lexicon: Lexicon, numbers: Numbers) -> None:
        self._numbers, self._words, self._names = numbers, lexicon.words, lexicon.data["names"]
        self._address = lexicon.compile(rf"@start{_OCTET}(?:\.{_OCTET}){{3}}(?:[:/]\d{{1,5}})?@end")
        self._version = lexicon.compile(
            rf"\b(?:((?:@versioned|(?i:{_SOFTWARE}))[ /-]?)[vV]?(?=\d++\.\d)|v|V(?=\d++\.\d))"
            r"(\d++(?:\.\d++)*+)(\.x\b)?(?! ?@unit\b|%)"
        )
        self._telephone = lexicon.compile(rf"@start(?<!\d )(?:{_TELEPHONE})@end(?! ?@unit\b)")
        self._spaced = lexicon.compile(r"@start(?<!\d )[1-9]\d{0,2}(?: \d{3}){0,3} 000@end")

    def __call__(self, text: str) -> str:
        text = self._version.sub(self._say_version, text)
        text = self._address.sub(self._say_address, text)
        text = self._spaced.sub(lambda found: found[0].replace(" ", ""), text)
        return self._telephone.sub(self._say_telephone, text)

    def _say_version(self, found: re.Match[str]) -> str:
        name = (found[1] or self._words["version"]).rstrip(" /-")
        any_patch = f" {self._words['point']} x" if found[3] else ""
        space = " " * found.string[found.end() : found.end() + 1].isalnum()
        return f"{name} {self._numbers.dotted(found[2])}{any_patch}{space}"

    def _say_address(self, found: re.Match[str]) -> str:
        pieces = re.findall(r"\d+|\D", found[0])
        return " ".join(self._names.get(piece) or self._numbers.digits(piece) for piece in pieces)

    def _say_telephone(self, found: re.Match[str]) -> str:
        return found[0].startswith("+") * "+" + self._numbers.digits(found[0])
