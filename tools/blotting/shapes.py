"""Secrets that their own form gives away, whatever stands around them."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# A token's start, and how many characters follow at least. One that the text's end cuts has fewer.
_TOKENS = {
    r"gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|sa)[-_]|npm_|hf_|gsk_|r8_|xai-|pplx-|tvly-": 20,
    r"sk-|[sr]k_(?:live|test)_|whsec_|shp(?:at|ss|ca|pa)_|sq0(?:atp|csp)-|do[opr]_v1_|dapi": 16,
    r"xox[a-z]-|xapp-|pypi-Ag|dckr_pat_|lin_api_|ntn_|sbp_|sb_secret_|hv[sb]\.|tskey-|ATATT": 16,
    r"AIza|ya29\.|GOCSPX-|SG\.|AGE-SECRET-KEY-|\d{8,10}:AA": 20,
}
_START = r"(?:(?<![\w-])|(?<=^-)|(?<=\\[nt])|(?<=\[\dm)|(?<=\[\d\dm))"
_TOKEN = re.compile(
    _START
    + "(?:"
    + "|".join(
        rf"(?:{starts})(?P<body{at}>[\w-]{{{least},}}+(?:\.[\w-]{{16,}}+)*+|[\w-]{{6,}}+\Z)"
        for at, (starts, least) in enumerate(_TOKENS.items())
    )
    + ")",
    re.ASCII | re.MULTILINE,
)
_WORDS = re.compile(r"(?:(?:[a-z]++|[A-Z]++|[A-Z][a-z]++)\d{0,4}+(?:[_.-]++|$)|\d{1,4}+[_.-])++")
_SCHEMES = "bearer|basic|token|digest|negotiate|ntlm|apikey|bot"
# In each, the last group that matched is the secret.
_FORMS = [
    re.compile(source, re.ASCII | re.MULTILINE)
    for source in (
        r"((?:AKIA|ASIA)(?<![A-Z0-9]{5})(?:[A-Z0-9]{16}(?![A-Za-z0-9])|[A-Z0-9]{4,15}\Z))",
        rf"{_START}(eyJ[\w-]{{8,}}+(?:(?:\.[\w-]*+){{2,4}}|(?:\.[\w-]*+)?\Z))",  # JWT
        r"(\$(?:2[abxy]|[156y]|argon2i?d?|apr1)\$[\w./$=,+]{20,}+)",  # a password's hash
        # A password may hold "@" and "/", so it ends where a host plainly begins.
        r"://[^\s:/@\"'<>]{0,200}+:(?![$%{<*]|\d{1,5}[/?\"',])([^\s\"'<>]{1,300}?)@"
        r"(?=[\w\[$-])(?=[\w-]{1,60}[.:][\w.:-]{1,200}+(?!@)|(?![^\s\"',]{0,300}@))",
        r"://[^\s:/@\"'<>]{1,200}+:(?!\d+\Z)([^\s/\"'<>@]{1,300}+)\Z",
        r"://(?=[a-zA-Z_-]{0,300}\d)([\w-]{20,300}+)(?::[\w-]{0,20})?@",  # a token as the user
        r"hooks\.slack\.com/\w{1,20}/([\w/]{20,}+)",
        r"discord(?:app)?\.com/api/webhooks/\d{1,30}/([\w-]{20,}+)",
        r"/bot(\d{8,10}:[\w-]{20,}+)",
        rf"(?i:authorization)\\?[\"']?\]? ?[:=] ?\\?[\"']?(?i:(?:{_SCHEMES}) )([\w.~+/=:-]{{4,}}+)",
        r"(?i:authorization)\\?[\"']?: ?\\?[\"']?(?=[\w-]{0,100}\d)([\w.~+/=:-]{12,}+)",
        r"[Bb]earer (?=[a-zA-Z._-]{0,100}\d)([\w.~+/=-]{12,}+)",
        r"[Cc]ookie\\?[\"']?: \\?[\"']?[\w.-]{1,100}=([^\s\"'\\][^\n\"'\\]*+)",
        r"curl [^\n]{0,300}?(?:-u|--user) ?[\"']?[\w.@-]{1,100}:(?!\$)([^\s\"']++)",
        r"(?:mysql\w{0,5} [^\n]{0,200}?(?<= )-p|sshpass -p ?)[\"']?(?!\$)([^\s\"']++)",
        r"; ?(?i:pwd)=(?![$%{/])([^;\s\"']++)",  # a connection string's. Elsewhere it is a folder
        r"login \S{1,100}\s{1,20}password (?!\w+ (?!machine)\w)(\S++)",  # .netrc
        r"(?i:identified by|with password|encrypted password) '([^'\n]++)",
    )
]
_ARMOUR = re.compile(r"(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-(Lines):")
_ENCODED = re.compile(r"[A-Za-z0-9+/]{16,}+={0,2}")
_LINE_END = re.compile(r"\r?\n|(?<!\\)\\++(?:r\\++)?n")
_SHORT_ROW = re.compile(r"(?:\S{0,200}[:-]|\s*+\d++\t)?[\s\"']*+([A-Za-z0-9+/]++={0,2})[\"',\s]*+")
_HEADER_LINES = 4  # "Proc-Type", "DEK-Info" and a blank one may come before the key


def shaped_secrets(text: str) -> Iterator[Span]:
    for token in _TOKEN.finditer(text):
        if not _WORDS.fullmatch(token[token.lastindex or 0]):  # hf_hub_download_to_cache
            yield token.span()
    for form in _FORMS:
        yield from (found.span(found.lastindex or 0) for found in form.finditer(text))
    yield from _private_keys(text)


def _private_keys(text: str) -> Iterator[Span]:
    """Row by row, since `head`, `tail` and `grep` show only part of one, and a diff marks each."""
    marks = list(_ARMOUR.finditer(text))
    for before, after in zip([None, *marks], [*marks, None], strict=True) if marks else ():
        start, end = before.end() if before else 0, after.start() if after else len(text)
        has_begun, will_end = before and before[1] != "END", after and after[1] == "END"
        if not (has_begun or will_end):
            continue
        breaks = [edge for each in _LINE_END.finditer(text, start, end) for edge in each.span()]
        edges = [start, *breaks, end]
        lines = list(zip(edges[::2], edges[1::2], strict=True))
        yield from _rows(text, lines if has_begun else lines[::-1])


def _rows(text: str, lines: list[Span]) -> Iterator[Span]:
    """From the line of a key's marker, as far as its rows go."""
    misses, has_rows = 0, False
    for start, end in lines:
        rows = [row.span() for row in _ENCODED.finditer(text, start, end)]
        if not rows and (short := _SHORT_ROW.fullmatch(text, start, end)):
            yield short.span(1)
        misses, has_rows = 0 if rows else misses + 1, has_rows or bool(rows)
        if misses > (1 if has_rows else _HEADER_LINES):
            return
        yield from rows
