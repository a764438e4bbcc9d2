"""Runs the approval rules between threads: a tool waits here, and the user answers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.tools.calling.approval.answers import holds_a_yes, question
from sonia_tui.tools.calling.approval.log import ApprovalLog
from sonia_tui.tools.calling.approval.rules import LAPSE_SECONDS, Outcome, Pending, Step
from sonia_tui.tools.calling.approval.word import (
    Try,
    choose_word,
    holds_word,
    names_a_word,
    read_try,
)
from sonia_tui.tools.contract import Announce, Announcement, Arguments, Turn
from sonia_tui.tools.events import Approval, ApprovalClosed, Emit, Notice
from sonia_tui.tools.schedule.clocks import Clocks

_SAID = {
    Step.ASK_BRIEFLY: "approval.again",
    Step.SAY_TOO_LATE: "approval.too_late",
    Step.SAY_WORD_NEEDED: "approval.word_needed",
    Step.SAY_WORD_WRONG: "approval.word_wrong",
    Step.SAY_KEYS_ONLY: "approval.keys_only",
}


@dataclass
class _Request:
    shown: Approval
    rules: Pending
    language: Language
    always: threading.Event | None  # set if the user chooses that
    asking: Announcement | None = None
    hint: str = ""  # the latest that was shown
    held_back: list[Announcement] = field(default_factory=list)


class ApprovalDesk:
    """One action waits at a time; a newer one drops it."""

    def __init__(self, emit: Emit, announce: Announce, log: ApprovalLog, clocks: Clocks) -> None:
        self._clocks = clocks
        self._emit = emit
        self._announce = announce
        self._log = log
        self._changed = threading.Condition()
        self._numbers = count(1)
        self._request: _Request | None = None
        self._last_word = ""
        self._closed = self._is_deaf = False

    @property
    def is_waiting(self) -> bool:
        return self._request is not None

    def ask(
        self, tool: str, arguments: Arguments, action: str, turn: Turn, needs_word: bool = False,
        always: threading.Event | None = None,
    ) -> tuple[str, Outcome]:  # fmt: skip
        """Block until the action is decided. Returns the approval's id and its outcome."""
        id = f"a{next(self._numbers)}"
        self._log.write(id, "asked", tool=tool, arguments=dict(arguments))
        rules = self._rules_for(question(action, turn.language), turn.language, needs_word)
        expires_at = self._clocks.wall() + LAPSE_SECONDS
        shown = Approval(id, tool, arguments, expires_at, rules.word or None, always is not None)
        request = _Request(shown, rules, turn.language, always)
        with self._changed:
            self.drop()
            self._emit(shown)
            self._request, self._last_word = request, rules.word
            self._say(request, rules.question)
        with turn.cancellation.calling(lambda: self._end(request, "dropped")), self._changed:
            if self._closed:
                self._end(request, "dropped")
            while self._current() is request:
                self._changed.wait(1)
        assert rules.outcome
        self._log.write(id, "always" if always and always.is_set() else rules.outcome)
        return id, rules.outcome

    def ask_when_free(
        self, tool: str, arguments: Arguments, action: str, turn: Turn, needs_word: bool,
        always: threading.Event | None,
    ) -> Outcome:  # fmt: skip
        """As `ask`, for an action that answers no turn, and so must drop no other."""
        with self._changed:
            while self._current() and not turn.cancellation.cancelled:
                self._changed.wait(0.1)
            if turn.cancellation.cancelled or self._closed:
                return "dropped"
            return self.ask(tool, arguments, action, turn, needs_word, always)[1]

    def announce(self, announcement: Announcement) -> None:
        """Pass on a ring or a report. One whose echo could approve must wait."""
        with self._changed:
            request, text = self._request, announcement.text
            if request and (holds_a_yes(text) or holds_word(text, request.rules.word)):
                request.held_back.append(announcement)
            else:
                self._announce(announcement)

    def announced(self, announcement: Announcement, complete: bool) -> None:
        with self._changed:
            if (request := self._current()) and announcement == request.asking:
                step = request.rules.question_ended(complete, self._clocks.monotonic())
                self._take(request, step)

    def answer(self, words: str, began: float | None, language: Language = "") -> bool:
        if self._is_deaf:
            return False
        with self._changed:
            if not (request := self._current()):
                return self._answer_too_late(words)
            languages = (language, request.language) if language else LANGUAGES
            step = request.rules.hear(words, began, self._clocks.monotonic(), languages)
            self._take(request, step)
            return step is not Step.NEW_TURN

    @contextmanager
    def deaf(self) -> Iterator[None]:
        """While the engine is given words that are not the user's."""
        self._is_deaf = True
        try:
            yield
        finally:
            self._is_deaf = False

    def decide(self, approve: bool, id: str | None, always: bool = False) -> None:
        with self._changed:
            if not (request := self._current()):
                raise SoniaError(tr("approval.none_waiting"))
            if id is not None and id.lower() != request.shown.id:
                raise SoniaError(tr("approval.another_waiting", id=id, waiting=request.shown.id))
            if always and not request.always:
                raise SoniaError(tr("approval.no_always"))
            if always and request.always:
                request.always.set()
            self._end(request, "approved" if approve else "denied")

    def drop(self) -> None:
        with self._changed:
            if self._request:
                self._end(self._request, "dropped")

    def close(self) -> None:
        self._closed = True
        self.drop()

    def _rules_for(self, asked: str, language: Language, needs_word: bool) -> Pending:
        if not needs_word:
            return Pending(asked, self._clocks.monotonic())
        word = choose_word(language, asked, self._last_word)
        how = tr_in(language, "approval.with_word" if word else "approval.keys_only")
        return Pending(f"{asked} {how}", self._clocks.monotonic(), word, is_keys_only=not word)

    def _answer_too_late(self, words: str) -> bool:
        """A model must not get "confirm penguin", and make out that it did something."""
        is_phrase = names_a_word(words) and len(words.split()) > 1
        if is_late := is_phrase and read_try(words, self._last_word) is Try.RIGHT:
            self._emit(Notice("info", tr("approval.none_waiting")))
        return is_late

    def _current(self) -> _Request | None:
        if request := self._request:
            request.rules.tick(self._clocks.monotonic())
            # The monotonic clock stands still while a laptop sleeps.
            if request.rules.outcome or self._clocks.wall() >= request.shown.expires_at:
                self._end(request, "lapsed")
        return self._request

    def _take(self, request: _Request, step: Step) -> None:
        if outcome := request.rules.outcome:
            self._end(request, outcome)
            return
        if step is not Step.NOTHING and request.hint != (hint := _hint_for(request.rules)):
            request.hint = hint
            self._emit(Notice("info", tr_in(request.language, hint)))
        said = [tr_in(request.language, _SAID[step])] if step in _SAID else []
        if step in (Step.ASK_AGAIN, Step.SAY_TOO_LATE):
            said.append(request.rules.question)
        if said:
            self._say(request, " ".join(said))

    def _say(self, request: _Request, text: str) -> None:
        if request.asking:
            request.asking.withdrawn.cancel()
        request.rules.latest_words = text
        request.asking = Announcement(request.shown.id, "question", text, request.language)
        self._announce(request.asking)

    def _end(self, request: _Request, outcome: Outcome) -> None:
        with self._changed:
            if self._request is not request:
                return
            request.rules.close(outcome, self._clocks.monotonic())
            self._request = None
            if request.asking:
                request.asking.withdrawn.cancel()
            self._emit(ApprovalClosed(request.shown.id, request.rules.outcome or outcome))
            for announcement in request.held_back:
                self._announce(announcement)
            self._changed.notify_all()


def _hint_for(rules: Pending) -> str:
    if rules.is_keys_only:
        return "approval.hint_keys"
    return "approval.hint_word" if rules.word else "approval.hint"
