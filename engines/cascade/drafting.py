"""While the user speaks, the small model answers the caption, and the voice rehearses that.

Nothing of it is said. The server keeps the draft to verify, and the voice keeps the sound.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.engines.cascade.prompting import makes_small_talk, talk_prompt
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import Text
from sonia_tui.engines.serving.small_talk import sentences
from sonia_tui.engines.speaking.clauses import ClauseSplitter
from sonia_tui.engines.speech.contract import Voice
from sonia_tui.engines.speech.spoken import spoken_form
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request


def is_worth_drafting(request: Request) -> bool:
    return request.talk == "remark" and makes_small_talk(request.language)


def first_sentence(
    model: ChatModel, settings: Settings, entries: Sequence[Entry], request: Request,
    cancellation: Cancellation,
) -> str:  # fmt: skip
    words = request.words + ("." if request.words[-1].isalnum() else "")  # as a transcript ends
    asked = [*entries, Entry(0, {"role": "user", "content": words})]
    prompt = replace(talk_prompt(settings, asked, request.language), is_draft=True)
    with suppress(SoniaError), closing(model.reply(prompt, cancellation)) as parts:
        return next(sentences(part.delta for part in parts if isinstance(part, Text)), "")
    return ""


def rehearse(voice: Voice, sentence: str, request: Request, speed: float) -> None:
    with suppress(SoniaError):
        for clause in ClauseSplitter().push(f"{sentence} ")[:1]:
            words = spoken_form(clause.spoken, request.language, "")
            list(voice.speak(words, request.language, speed))
