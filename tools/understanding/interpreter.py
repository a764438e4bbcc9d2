"""Words and what is pending go in, and a request comes out. It has no effects."""

from dataclasses import replace
from datetime import date

from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Request, Trait, Turn
from sonia_tui.tools.provider.reader import Reading
from sonia_tui.tools.provider.registry import Providers, prepare_data
from sonia_tui.tools.reading.pieces import pieces_of
from sonia_tui.tools.reading.restoring import with_a_comma, with_digits
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS, after_opening
from sonia_tui.tools.understanding.asides import splits
from sonia_tui.tools.understanding.cutting import (
    SURE,
    cuts,
    ends_in_dictation,
    question_after,
    says,
    starts_anew,
    together,
)
from sonia_tui.tools.understanding.following import Follower
from sonia_tui.tools.understanding.guessing import ACTS, Guesser, exact, exactly
from sonia_tui.tools.understanding.health.topics import crisis_in, referral
from sonia_tui.tools.understanding.health.triage import Triage
from sonia_tui.tools.understanding.repairing import Repairer
from sonia_tui.tools.understanding.talk.sorting import Sorter
from sonia_tui.tools.words import words_of

_JOINTS_TRIED = 9
_MOST_REQUESTS = 4
_MOST_LINES = 20


class Interpreter:
    def __init__(self, providers: Providers) -> None:
        self._providers, self._context = providers, providers.context
        self._guesser = Guesser(providers)
        self._follower = Follower(providers, self._guesser)
        self._repairer = Repairer(providers, self._guesser, self._follower)
        self._triage = Triage(self._context.host)
        self._sorter = Sorter(providers)

    def warm_up(self) -> None:
        for name in (*self._providers, "common", "names", "health", "talk", "unavailable"):
            prepare_data(name)
        for language in LANGUAGES:
            pieces_of("", language, date.min)

    def understand(self, words: str, language: Language, before: str) -> Request:
        if calls := self._providers.taking_every_turn(words, language):
            taken, crisis = (
                exactly(self._providers, words, calls, language),
                crisis_in(words, language),
            )
            return replace(taken, reply=referral(*crisis, False)) if crisis else taken
        request = self._before_a_question(self._however_written(words, language, before))
        others = self._providers.each(lambda provider: provider.second_look(request))
        request = next(filter(None, others), request)
        rest = request.rest or question_after(request, self._providers)
        return self._sorter.sorted(self._triage.screened(request, before, rest), before)

    def commit(self, request: Request, turn: Turn) -> None:
        self._follower.commit(request, turn)
        self._triage.commit(request)
        self._sorter.commit(request)
        self._context.history.is_fresh = False
        if not request.calls:
            self._context.topic.drop()

    def forget(self) -> None:
        self._follower.forget()
        self._triage.forget()
        self._sorter.forget()

    def _request_in(self, words: str, language: Language, before: str) -> Request:
        if not words.strip():
            return Request("chat", language, words)
        if dictated := self._follower.dictated(words, language):
            return dictated
        whole = self._exact(words, language)
        is_unsplit = whole and self._providers.has_trait(whole.calls[0], Trait.UNSPLIT)
        if whole and (is_unsplit or self._is_dictation(whole)):
            return whole
        if len(words) > LONGEST_CHARACTERS:
            return whole or Request("chat", language, words)
        if whole and whole.kind == "undo" and self._follower.came_to_nothing:
            reply = tr_in(language, "undo.no_change")
            return replace(whole, language=language, calls=(), reply=reply)
        if whole and whole.kind == "undo":  # "actually, cancel it" is a timer's first
            return self._after_regrets(words, language) or whole
        defers_to = self._defers_to(whole)
        if defers_to == "follow_up" and (again := self._follower.going_on(words, language)):
            return again
        if defers_to == "repair" and (meant := self._repaired(words, language)):
            return meant
        found = self._line_by_line(words, language) or self._several(words, language) or whole
        if self._defers_to(found) == "guess":
            guess = self._guesser.guess(words, language)
            found = guess if guess.calls and guess.sureness >= SURE else found
        return (
            found
            or (self._after_a_pause(before, words, language) if before else None)
            or self._after_regrets(words, language)
            or self._follower.follow(words, language)
            or self._repaired(words, language)
            or self._with_referents(words, language)
            or self._with_asides(self._guessed(words, language))
        )

    def _however_written(self, words: str, language: Language, before: str) -> Request:
        """Bare words are also tried with a comma or digits, which count if they make a call."""
        marked = with_a_comma(words, language)
        if marked and not self._is_settled(words, language):
            found = self._request_in(marked, language, before)
            if found.calls:
                return replace(found, words=words)
        found = self._request_in(words, language, before)
        written = None if found.calls else with_digits(words, language)
        if written and (again := self._request_in(written, language, before)).calls:
            return replace(again, words=words)
        return found

    def _is_settled(self, words: str, language: Language) -> bool:
        whole = self._exact(words, language)
        is_plain = whole and not self._defers_to(whole)
        return bool(is_plain or self._follower.dictated(words, language))

    def _before_a_question(self, request: Request) -> Request:
        """The words that were left over may be a question of their own."""
        question = question_after(request, self._providers) if request.left_over else ""
        parts = cuts(request.words, request.language, "joint")
        head = next((head for head, tail in parts if tail == question), None)
        found = self._exact(head, request.language) if head else None
        return replace(found, words=request.words, rest=question) if found else request

    def _repaired(self, words: str, language: Language) -> Request | None:
        found = self._repairer.of_last_turn(words, language)
        return found or self._repairer.within(words, language)

    def _exact(self, words: str, language: Language) -> Request | None:
        return exact(self._providers, words, language)

    def _is_dictation(self, request: Request) -> bool:
        return ends_in_dictation(request, self._providers)

    def _defers_to(self, request: Request | None) -> str | None:
        call = request.calls[0] if request and request.calls else None
        owner = self._providers.owner_of(call) if call else None
        return owner.defers_to if call and owner and owner.defers(call) else None

    def _guessed(self, words: str, language: Language) -> Request:
        """Words that could not be split may still ask for more than one ability reads in them."""
        request = self._guesser.guess(words, language)
        if request.is_open or not (request.calls or request.waiting):
            return request
        tails = (tail for _, tail in cuts(words, language, "joint"))
        is_continued = any(starts_anew(tail, language) for tail in tails)
        has_more = is_continued and not self._is_dictation(request)
        return replace(request, is_open=has_more and starts_anew(words, language))

    def _with_referents(self, words: str, language: Language) -> Request | None:
        is_no_order = any(says(words, language, form) for form in ("question", "telling"))
        if is_no_order or any(splits(words, language)):
            return None
        text = self._follower.spelt_out(words, language)
        found = self._plain(text, language) if text != words else None
        return found and replace(found, words=words, is_exact=False)

    def _with_asides(self, guess: Request) -> Request:
        """One clause may be a plain request, where the whole sentence was not."""
        if self._is_dictation(guess) or any(call.name.startswith("set_") for call in guess.calls):
            return guess  # its reader takes a value from a remark too
        for split in splits(guess.words, guess.language):
            if not (found := self._plain(split.request, guess.language)):
                continue
            reader = self._providers.reader_of(found.calls[0])
            stored = reader.stored_names(found.language) if reader else ()
            calls = list(filter(None, (split.resolved(call, stored) for call in found.calls)))
            is_a_look = all(self._providers.has_trait(call, Trait.ONLY_LOOKS) for call in calls)
            unread = [] if is_a_look else split.unread(calls, stored, self._context.today)
            is_guessed_too = [c.name for c in guess.calls] == [c.name for c in calls]
            guess_will_do = unread and is_guessed_too and not self._guesser.changes(calls)
            if len(calls) < len(found.calls) or guess_will_do:
                break
            blank = Request(found.kind, found.language, guess.words, 1.0)
            return self._guesser.request_for(blank, Reading(calls, left_over=unread))
        return guess

    def _plain(self, words: str, language: Language) -> Request | None:
        """By a grammar's sentences alone."""
        found = self._exact(words, language)
        if not found or found.kind == "undo":  # a bare "remove it" may be about the remark
            found = self._follower.follow(words, language)
        return found if found and found.calls else None

    def _one(self, words: str, language: Language) -> Request:
        return self._exact(words, language) or self._guesser.guess(words, language)

    def _after_a_pause(self, before: str, words: str, language: Language) -> Request | None:
        """A pause may have cut a request in two."""
        whole = self._request_in(f"{before.rstrip('.…')} {words}", language, "")
        alone = self._guesser.guess(words, language)
        stands_alone = alone.kind not in ("chat", whole.kind) and alone.sureness >= ACTS
        is_whole = whole.is_exact or not (stands_alone or starts_anew(words, language))
        return whole if whole.calls and is_whole else None

    def _after_regrets(self, words: str, language: Language) -> Request | None:
        """As in "no, actually, cancel all my timers"."""
        rest = after_opening(words, language, "regrets")
        found = self._exact(rest, language) if rest else None
        if found and self._defers_to(found) == "repair":
            return self._repairer.of_last_turn(words, language) or replace(found, words=words)
        return replace(found, words=words) if found else None

    def _line_by_line(self, words: str, language: Language) -> Request | None:
        """Only if every line is a request by itself: under "translate this:" none is."""
        lines = [line for line in words.splitlines() if words_of(line)]
        if not 1 < len(lines) <= _MOST_LINES:
            return None
        parts = []
        for line in lines:
            parts.append(self._one(line, language))
            if not parts[-1].calls or (self._is_dictation(parts[-1]) and len(parts) < len(lines)):
                return None
        calls = tuple(call for part in parts for call in part.calls)
        sureness, is_exact = min(p.sureness for p in parts), all(p.is_exact for p in parts)
        return replace(parts[0], words=words, calls=calls, sureness=sureness, is_exact=is_exact)

    def _several(
        self, words: str, language: Language, room: int = _MOST_REQUESTS
    ) -> Request | None:
        for tried, (head, tail) in enumerate(cuts(words, language, "joint")):
            if room < 2 or tried >= _JOINTS_TRIED:
                break
            if not starts_anew(tail, language):
                continue
            first = self._one(head, language)
            if self._is_dictation(first):
                break
            if not first.is_exact and not starts_anew(head, language):
                continue
            second = self._several(tail, language, room - 1) or self._one(tail, language)
            # Before a mere comma there is often only the reason: "I must call Rome, what time..."
            has_word = words_of(words[len(head) : len(words.rstrip()) - len(tail)])
            if (has_word or first.calls) and (both := together(first, second, self._providers)):
                return replace(both, words=words)
            room -= 1
        return None
