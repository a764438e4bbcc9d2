"""A wish for the microphone to be closed is never left to a model, which could only pretend."""

import re

from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Request, ToolCall, new_call_id
from sonia_tui.tools.words import words_of


def offer_to_mute(text: str, language: Language) -> Request | None:
    line = " ".join(words_of(text))
    for each in starting_with(language):
        patterns = language_data(each, "grammar/listening")["searched"]
        if re.search(patterns["perhaps_muted"], line) and not re.search(
            patterns["elsewhere"], line
        ):
            call = ToolCall("change_microphone", {"muted": True}, new_call_id(), is_instant=True)
            question = tr_in(each, "listening.whether_to_close")
            return Request("voice", each, text, 0.9, waiting=(call,), reply=question)
    return None
