"""Words that go on from earlier turns: answers, corrections, and more of the same."""

import re
import time
from collections import deque
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.calling.approval.answers import AGREEING, YES, Answer, read_answer
from sonia_tui.tools.contract import Request, ToolCall, Turn, new_call_id
from sonia_tui.tools.provider.reader import Reading
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.provider.topic import TOPIC_SECONDS
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.said import Said, after_opening, read
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.understanding.asides import splits
from sonia_tui.tools.understanding.cutting import says
from sonia_tui.tools.understanding.guessing import Guesser
from sonia_tui.tools.words import folded, words_of

TURNS_RECALLED = 5
RECALL_SECONDS = 600
_LONGEST_ANSWER_WORDS = 12


@dataclass(frozen=True)
class _Past:
    request: Request
    turn: Turn
    at: float


class Follower:
    def __init__(self, providers: Providers, guesser: Guesser) -> None:
        self._providers, self._guesser = providers, guesser
        self._topic = providers.context.topic
        self._past: deque[_Past] = deque(maxlen=TURNS_RECALLED)

    def commit(self, request: Request, turn: Turn) -> None:
        self._past.append(_Past(request, turn, time.monotonic()))

    def forget(self) -> None:
        self._past.clear()

    def dictated(self, words: str, language: Language) -> Request | None:
        """Dictation that she has just asked for, in which nothing is a command."""
        last, call = self._last, next(iter(self._waiting[-1:]), None)
        tool = self._providers.tool(call.name) if call else None
        if not (last and call and tool and tool.dictated):
            return None
        is_to_her = any(says(words, language, form) for form in ("dropping", "addressing"))
        is_no_text = is_to_her or read_answer(words) is not Answer.OTHER
        is_a_question = says(words, language, "question") and len(words.split()) < 8
        argument = tool.dictated[0]
        if is_no_text or is_a_question or argument in call.arguments or not slots.trimmed(words):
            return None
        filled = call.having(**{argument: slots.trimmed(words)})
        return self._guesser.request_for(_blank(last.request, words), Reading([filled]))

    def follow(self, words: str, language: Language) -> Request | None:
        """A correction that was not read whole yields to a sentence that is."""
        answer = self._answer(words, language)
        if answer and not answer.waiting:
            return answer
        return self.going_on(words, language) or answer

    def amended(
        self, call: ToolCall, text: str, spoken_in: Language, request: Request
    ) -> Reading | None:
        """Not in a third language, to which any words would look like a name."""
        if not (reader := self._providers.reader_of(call)):
            return None
        for language in dict.fromkeys([request.language, spoken_in]):
            said, before = read(text, language), read(request.words, language)
            if said and said.tokens:
                words = Wording(said, reader.name)
                earlier = Wording(before or Said(language, "", (), ()), reader.name)
                if found := reader.amend(call, words, earlier):
                    return reader.accounted(found, call.name, words)
        return None

    def last_served(self) -> tuple[Request | None, bool]:
        """The last turn's request, if it made calls, and whether they changed anything."""
        last = self._last
        if not last or not last.request.calls:
            return None, False
        return last.request, any(deed.changes for deed in last.turn.deeds)

    def spelt_out(self, words: str, language: Language) -> str:
        """With what the last served request named in place of "that day" or "at the same time"."""
        latest = next((each.calls for each in self._served), ())
        made = [(c, tool.referents) for c in latest if (tool := self._providers.tool(c.name))]
        for referent, pattern in language_data(language, "grammar/common")["referents"].items():
            found = re.search(pattern, folded(words))
            values = (call.arguments.get(own[referent]) for call, own in made if referent in own)
            if found and (value := next(filter(None, values), None)):
                text = ", ".join(map(str, value)) if isinstance(value, list) else value
                return f"{words[: found.start()]}{text}{words[found.end() :]}"
        return words

    @property
    def _served(self) -> list[Request]:
        """The latest first."""
        now, past = time.monotonic(), list(self._past)[::-1]
        return [p.request for p in past if p.request.calls and now < p.at + RECALL_SECONDS]

    @property
    def came_to_nothing(self) -> bool:
        """Whether the last turn asked for something, and none of it was done."""
        last = self._last
        if not last or last.turn.deeds or last.request.kind == "undo":
            return False
        return bool(last.request.calls or last.request.waiting or last.request.kind == "unclear")

    @property
    def _last(self) -> _Past | None:
        past = list(self._past)[-1:]
        return past[0] if past and time.monotonic() <= past[0].at + TOPIC_SECONDS else None

    @property
    def _waiting(self) -> tuple[ToolCall, ...]:
        """Asked about by the last request, or by the tool that served it."""
        topic, last = self._topic, self._last
        asked = topic.offer or topic.question if topic.is_asking else None
        return tuple(last.request.waiting or filter(None, [asked])) if last else ()

    def _answer(self, words: str, language: Language) -> Request | None:
        """An answer to what she asked, or a correction of what she was told."""
        if not (last := self._last):
            return None
        request, waiting = _blank(last.request, words), self._waiting
        is_whether = self._topic.offer or (last.request.waiting and not last.request.missing)
        if waiting or last.turn.asked_for:
            answer = read_answer(words)
            if answer is Answer.NO or says(words, language, "dropping"):
                reply = tr_in(language, "asking.dropped")
                return Request(request.kind, language, words, 1.0, reply=reply, is_exact=True)
            if is_whether and _agrees(words, answer):
                calls = (replace(call, id=new_call_id(), is_instant=True) for call in waiting)
                return replace(request, calls=tuple(calls))
        if last.turn.asked_for and last.request.tool:
            is_answer = len(words.split()) <= _LONGEST_ANSWER_WORDS
            is_answer = is_answer and not says(words, language, "question")
            whole = f"{last.request.words.rstrip('.')}; {last.turn.asked_for}: {words}"
            return replace(last.request, words=whole) if is_answer else None
        value = corrected(words, language)
        if says(value or words, language, "question") or says(words, language, "addressing"):
            return None
        if waiting:
            text = words if value is None and not is_whether else value
            amended = self.amended(waiting[-1], text, language, last.request) if text else None
            return self._guesser.request_for(request, amended) if amended else None
        if not value or after_opening(words, language, "more") is not None:
            return None
        if says(value, language, "another_deed") or any(splits(value, language)):
            return None
        return self._correction(last, request, value, language)

    def _correction(
        self, last: _Past, request: Request, value: str, language: Language
    ) -> Request | None:
        if len(last.request.calls) != 1:
            return None
        call = last.request.calls[0]
        if "items" in call.arguments and not after_opening(request.words, request.language, "firm"):
            return None  # any word could be an item, so "oh, lovely" must not replace the last
        if not (amended := self.amended(call, value, language, last.request)):
            return None
        if any(deed.name == call.name and deed.changes for deed in last.turn.deeds):
            reader = self._providers.reader_of(call)
            if amended.left_over or not reader:
                return None
            amended = Reading(reader.redo(call, amended.calls[0]))
        return self._guesser.request_for(request, amended) if amended.calls else None

    def going_on(self, words: str, language: Language) -> Request | None:
        """Read against the last few requests, the latest first."""
        texts = dict.fromkeys([words, *filter(None, [after_opening(words, language, "regrets")])])
        for at, earlier in enumerate(self._served):
            # A bare "and ..." repeats only the latest call. An older one tells whose turn it was.
            call = replace(earlier.calls[-1], arguments={}) if at else earlier.calls[-1]
            for text in texts:
                if found := self._providers.follow_up(text, language, call):
                    request = Request(earlier.kind, found[1], words, 1.0)
                    return self._guesser.request_for(request, Reading(found[0]))
            if found_loosely := self._leaning(list(texts)[-1], language, earlier, not at):
                return self._guesser.request_for(_blank(earlier, words), found_loosely)
            if not at and (again := self._asked_again(words, language, earlier)):
                return again
        return None

    def _leaning(
        self, words: str, language: Language, earlier: Request, is_latest: bool
    ) -> Reading | None:
        reader = self._providers.reader_of(earlier.calls[-1])
        for each in dict.fromkeys([earlier.language, language]):
            if reader and (said := read(words, each)) and said.tokens:
                wording = Wording(said, reader.name)
                found = reader.going_on(wording, earlier.calls[-1], is_latest)
                if found and not reader.accounted(found, "going_on", wording).left_over:
                    return found
        return None

    def _asked_again(self, words: str, language: Language, earlier: Request) -> Request | None:
        """As in "and 425?" or "what about Paris?", after a request that changed nothing."""
        call, tools = earlier.calls[-1], self._providers.tools()
        text = after_opening(words, language, "more")
        if not text or call.name not in tools or tools[call.name][1].risk == "write":
            return None
        amended = self.amended(call, text, language, earlier)
        if not amended or amended.left_over:
            return None
        return self._guesser.request_for(_blank(earlier, words), amended)


def corrected(words: str, language: Language) -> str | None:
    """What follows "no", "sorry, I meant" and the like."""
    found = (after_opening(words, each, "opening") for each in starting_with(language))
    return next((rest for rest in found if rest is not None), None)


def _blank(request: Request, words: str) -> Request:
    return Request(request.kind, request.language, words, request.sureness)


def _agrees(words: str, answer: Answer) -> bool:
    """These changes need no approval, so "sure" will do."""
    line = f" {' '.join(words_of(words))} "
    return answer is not Answer.OTHER and any(f" {each} " in line for each in (*YES, *AGREEING))
