"""What is said for a piece of Markdown.

A clause may end inside emphasis or a link's label, so no rule needs both ends of a pair.
"""

import re
import unicodedata

# Repeats are bounded or cannot fail, which keeps the time linear on any text.
_LINE_MARKS = re.compile(r"\s*(?:(?:#{1,6}|[-*+•>]|\[[ xX]\])\s+|>)*")
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]{0,80}\)){0,2000}+(?: \"[^\"]{0,200}\")?\)")
_ADDRESS = re.compile(r"<?\b((?:https?://|www\.)\S*?)>?(?=[.,;:!?)*`]{0,5}(?:\s|$))", re.I)
_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|code|sub|sup|ul|ol|li)(?: [^<>]{0,200})?/?>")
_PRODUCT = re.compile(r"(?<=\d)\*(?=\d)|(?<=[\w)] )\*(?= [\w(])")
_MARKS = re.compile(r"!\[|[\[\]`*]|~~|(?<![^\W_])_|_(?![^\W_])|(?<!\w)#(?!\d)|-{3,}|={3,}")
_ESCAPE = re.compile(r"(?<![\w:.%])\\|\\(?![^\W_]|\.\w)")  # any other backslash is a path's
_LONE_CARET = re.compile(r"(?<![\w)])(?<![\w)] )\^")
_LONGEST_ADDRESS = 70
_UNPRONOUNCEABLE = re.compile(r"\S{80,}")
_STRANDED = re.compile(r" ?\( ?\)| (?=[.,;:!?](?: |$))")
_KEPT_SYMBOLS = "°℃℉№^"
_TIMES = "×"


def speakable(markdown: str, starts_line: bool = True) -> str:
    """The words, without markup, link targets or emoji. Empty if there is nothing to say."""
    text = markdown
    if starts_line and (marks := _LINE_MARKS.match(text)):
        text = text[marks.end() :]
    text = _TAG.sub(" ", _ADDRESS.sub(_shortened, _LINK_TARGET.sub("", text)))
    text = _MARKS.sub("", _PRODUCT.sub(_TIMES, _ESCAPE.sub("", text)))
    text = _LONE_CARET.sub(" ", text)
    text = "".join(map(_voiced, unicodedata.normalize("NFC", text)))
    if text.lstrip().startswith("|") or text.rstrip().endswith("|"):
        text = text.strip().strip("|").replace("|", ",")
    text = _STRANDED.sub("", " ".join(_UNPRONOUNCEABLE.sub("", text).split()))
    return text.lstrip(",;:!?) ").rstrip() if any(map(str.isalnum, text)) else ""


def _shortened(found: re.Match[str]) -> str:
    """Without its query, and without its path if that is too long to say."""
    address = re.split("[?#]", found[1])[0]
    if len(address) <= _LONGEST_ADDRESS:
        return address
    return re.split(r"(?<![:/])/", address)[0]


def _voiced(char: str) -> str:
    kind = unicodedata.category(char)
    if kind in ("Cf", "Me") or "\ufe00" <= char <= "\ufe0f":  # these join emoji, or hide in words
        return ""
    return (
        " " if kind in ("So", "Sk", "Cc", "Cs", "Co", "Cn") and char not in _KEPT_SYMBOLS else char
    )
