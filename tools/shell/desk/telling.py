"""A sentence to say, with the whole for the screen."""

from collections.abc import Sequence

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert, one_line
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolResult
from sonia_tui.tools.defining import brief, listed

NAMES_SAID = 10
_NAME_CHARACTERS = 80
_SHOWN_CHARACTERS = 20_000


class Refusal(SoniaError):
    """The turn ends with these words."""

    def __init__(self, language: Language, key: str, **fields: object) -> None:
        super().__init__(one_line(tr_in(language, key, **fields)))


def told(words: str, whole: str, language: Language) -> ToolResult:
    if (omitted := len(whole) - _SHOWN_CHARACTERS) > 0:
        whole = f"{whole[:_SHOWN_CHARACTERS]}\n{tr_in(language, 'toolbox.omitted', count=omitted)}"
    return ToolResult(True, inert(whole or words), one_line(words))


def some_of(names: Sequence[str], language: Language) -> str:
    said = [brief(name, _NAME_CHARACTERS) for name in names[:NAMES_SAID]]
    more = [tr_in(language, "desk.more", count=len(names) - len(said))] * (len(names) > len(said))
    return listed([*said, *more], language)
