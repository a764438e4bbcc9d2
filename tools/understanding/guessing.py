"""The request that one sentence makes: by a grammar, or else by the classifier and a reader."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sonia_tui.config.languages import (
    DEFAULT_LANGUAGE,
    Language,
    examples_of,
    language_data,
    starting_with,
)
from sonia_tui.config.strings import strings_of, tr_in
from sonia_tui.tools.contract import Request, Tool, ToolCall, Trait, new_call_id
from sonia_tui.tools.defining import brief, doing, listed
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.reader import Reader, Reading
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.wording import Wording, is_said
from sonia_tui.tools.understanding.choosing import Choice, best_of, seems_to_read
from sonia_tui.tools.understanding.talk.lacking import is_trivia, sure_subject
from sonia_tui.tools.understanding.talk.patterns import is_about_the_world
from sonia_tui.tools.words import FILE_NAME

# Probabilities of an ability. With no cue among the words, she has to be surer.
LIKELY, LIKELY_WITHOUT_CUE = 0.3, 0.55
ACTS, ACTS_WITHOUT_CUE, ASKS_WITHOUT_CUE = 0.6, 0.95, 0.7
_RIVAL_INTENT = 0.1  # of the best intent's probability, for one whose cue was said
_CLEARLY_A_COMMAND, _OVER_A_STATEMENT = 0.6, 0.95
# Likeness that one of the user's tools needs to take words that look like something else.
_OVER_UNSERVED, _OVER_CHAT, _OVER_AN_ABILITY = 0.44, 0.7, 0.6
_OVER_ANY_QUESTION = 0.8
# Less where its description is of the same topic, and least where any such tool would do.
_OVER_ITS_TOPIC, _OVER_A_NARROW_TOPIC = 0.33, 0.15
_NARROW = ("media", "email", "calendar", "news", "")
_SURE_LIKENESS, _SURE_LEAD = 0.5, 0.04
_SUBJECTS = ("facts", "words", "translation", "cooking", "advice", "fun")
_REMARKS = ("mentions", "statements")
DESTROYS = ("cancel_", "remove_", "clear_")
_WORDS_WEIGHED = 40
_UNREAD_CHARACTERS = 80


def exact(providers: Providers, words: str, language: Language) -> Request | None:
    """The request in a wording that a grammar has."""
    if not (found := providers.understand(words, language)):
        return None
    return exactly(providers, words, *found)


def exactly(
    providers: Providers, words: str, calls: Sequence[ToolCall], language: Language
) -> Request:
    owner = providers.owner_of(first := calls[0])
    kind = owner.kind(first) if owner else "tool"
    return Request(
        kind, language, words, 1.0, tuple(calls), is_exact=True,
        is_open=providers.has_trait(first, Trait.OPEN_ENDED) and kind == "command",
        briefing=first if providers.has_trait(first, Trait.BRIEFS) else None,
    )  # fmt: skip


class Guesser:
    def __init__(self, providers: Providers) -> None:
        self._providers = providers

    def guess(self, text: str, language: Language) -> Request:
        request = self._guess(text, language)
        return self._read_by_its_owner(request) or request

    def _read_by_its_owner(self, request: Request) -> Request | None:
        """A tool that was chosen by its description needs no model, if a reader knows it."""
        call = ToolCall(request.tool.spec.name, {}) if request.tool else None
        reader = self._providers.reader_of(call) if call else None
        if not (call and reader and call.name in examples_of(reader.name, DEFAULT_LANGUAGE)):
            return None
        unsure = Request("chat", request.language, request.words, LIKELY_WITHOUT_CUE)
        found = self._served(unsure, reader, [(call.name, 1.0)])[0]
        return None if found.tool else found

    def _guess(self, text: str, language: Language) -> Request:
        chat, classifier = Request("chat", language, text), self._providers.context.host.classifier
        opening = " ".join(text.split(maxsplit=_WORDS_WEIGHED)[:_WORDS_WEIGHED])
        opening = FILE_NAME.sub("the file", opening)  # "notes.txt" says nothing about notes
        for question in filter(None, self._providers.each(lambda p: p.suspect(opening, language))):
            return replace(question, words=text)
        if not classifier or not read(text, language) or not (odds := classifier.intents(opening)):
            return chat
        totals = _totals(odds)
        ability = max(totals, key=lambda each: totals[each])
        own = _intents_of(ability, odds)
        chat = replace(chat, sureness=totals["chat"])
        choice = best_of(self._providers, classifier, opening, language)
        if ability == "health":  # for the triage
            return replace(chat, sureness=totals["health"])
        if ability == "chat" and choice and _takes(choice, chat, own[0][0]):
            return _opened(chat, choice)
        if ability == "chat":
            # Chat has so many intents that together they outweigh a service which the words name.
            ability, own = "unavailable", _intents_of("unavailable", odds)
            if totals[ability] < LIKELY or not sure_subject(text, language, own):
                return chat
        request = replace(chat, sureness=totals[ability])
        if ability in ("unavailable", "computer"):
            form = "stating" if request.sureness < _OVER_A_STATEMENT else "narrating"
            if _has_form(form, text, language):
                return chat
            return self._unserved(request, own, choice, classifier)
        if not (reader := self._providers.reader(ability)):
            return chat
        found, has_cue = self._served(request, reader, own)
        owner = self._providers.named(ability)
        if owner and owner.tier is Tier.ADDED and (has_cue or found.kind != "chat"):
            return found  # its reader knows better than a description
        if found.kind == "tool" or (found.kind == "chat" and request.sureness < ACTS):
            return self._unserved(found, [("", 0)], choice, classifier) if choice else chat
        if choice and choice.likeness >= _OVER_AN_ABILITY:
            # "A note in Obsidian" names something that the ability does not have.
            said = read(" ".join(choice.named), DEFAULT_LANGUAGE)
            is_named = said and Wording(said, ability).runs()
            if is_named or not has_cue or request.sureness < ACTS:
                return _opened(chat, choice)
        if choice and choice.likeness >= _OVER_A_NARROW_TOPIC and found.kind != "chat":
            # Ours serves a small model better, but one that has tools may prefer the user's own.
            is_alike = _likeliest(classifier, choice).startswith(f"{ability}.")
            return replace(found, is_open=found.is_open or is_alike)
        return found

    def request_for(self, request: Request, found: Reading) -> Request:
        """Kind "tool" if the user has a tool of their own for it."""
        calls = [replace(call, id=new_call_id(), is_instant=True) for call in found.calls]
        owners, language = self._providers.tools(), request.language
        if not all(self._keeps(call, found.by, language) for call in calls):
            return replace(request, kind="tool")
        owner, tool = owners[calls[0].name]
        if found.needs_filling:
            return replace(request, kind="tool", tool=tool, is_open=True)
        request = replace(request, kind=owner.kind(calls[0]))
        if found.unread:
            return replace(request, reply=tr_in(language, found.unread), is_open=True)
        if found.left_over and owner.is_on:  # one that is off says so, whatever the words
            return self._asking(request, calls, found)
        if not found.missing:
            return replace(request, calls=tuple(calls))
        question = self._question(calls[-1], found.missing, language)
        return replace(
            request, calls=tuple(calls[:-1]), waiting=(calls[-1],), missing=found.missing,
            reply=question,
        )  # fmt: skip

    def _keeps(self, call: ToolCall, reader: str, language: Language) -> bool:
        """A tool of the user's that has taken the name of an ability's wants other arguments."""
        if not (owner := self._providers.owner_of(call)):
            return False
        is_usurped = owner.tier is Tier.ADDED and reader not in ("", owner.context.name)
        return not is_usurped and any(self._providers.ask(owner, lambda p: p.keeps(call, language)))

    def _question(self, call: ToolCall, missing: str, language: Language) -> str:
        owner = self._providers.owner_of(call)
        own = strings_of(owner.context.name, language) if owner else {}
        return own.get(f"asking.{missing}") or tr_in(language, "mcp.ask", argument=missing)

    def _asking(self, request: Request, calls: Sequence[ToolCall], found: Reading) -> Request:
        """Says what she could not read, and asks for what is missing or whether to go ahead."""
        language, reader = request.language, self._providers.reader_of(calls[0])
        described = reader.described if reader else doing
        if found.missing:
            question = self._question(calls[-1], found.missing, language)
        else:
            actions = listed([described(call, language) for call in calls], language)
            question = tr_in(language, "asking.whether", action=actions)
        if found.left_over:
            unread = brief(" … ".join(found.left_over), _UNREAD_CHARACTERS)
            question = f"{tr_in(language, 'asking.left_over', words=unread)} {question}"
        waiting = tuple(calls[-1:] if found.missing else calls)
        request = replace(request, missing=found.missing, left_over=found.left_over)
        return replace(request, calls=(), waiting=waiting, reply=question)

    def _served(
        self, request: Request, reader: Reader, intents: Sequence[tuple[str, float]]
    ) -> tuple[Request, bool]:
        """And whether its cue was said."""
        intent, words, has_cue = _cued(reader, intents, request)
        chat = Request("chat", request.language, request.words, request.sureness)
        if request.sureness < (LIKELY if has_cue else LIKELY_WITHOUT_CUE):
            return chat, False
        request = replace(request, language=words.language)
        values = reader.accounted(reader.read(intent, words), intent, words)
        if not values.calls or words.has("explaining"):
            return chat, has_cue
        if not self.changes(values.calls):
            return self.request_for(request, values), has_cue
        if reader.is_harmless:
            is_asked = is_about_the_world(request.words, chat.language)
            return (chat if is_asked else self.request_for(request, values)), has_cue
        spoken = Wording(read(request.words, chat.language) or words.said, reader.name)

        def says(pattern: str) -> bool:
            return words.has(pattern) or spoken.has(pattern)

        destroys = values.calls[0].name.startswith(DESTROYS)
        if says("how_to") or says("keeping" if destroys else "declining"):
            return chat, has_cue
        is_told = says("telling")
        if says("question") or (says("reporting") and request.words.rstrip().endswith("?")):
            if not (asked := reader.asked_about(intent)):
                return chat, has_cue
            # The values of the change are what is asked about, and all that there is gets read out.
            answer = reader.accounted(reader.read(asked, words), asked, words)
            unread = [each for each in answer.left_over if each in values.left_over]
            return self.request_for(request, replace(answer, left_over=unread)), has_cue
        is_remark = is_told or _has_form("stating", request.words, chat.language)
        is_plausible = has_cue or (words.runs() and request.sureness >= ASKS_WITHOUT_CUE)
        if (is_remark and values.missing) or not is_plausible:
            return chat, has_cue
        found = self.request_for(request, values)
        bar = ACTS if has_cue else 2 if destroys else ACTS_WITHOUT_CUE
        is_sure = request.sureness >= bar and not values.is_doubtful and not is_told
        if is_sure or not found.calls or found.missing:
            return found, has_cue
        return self._asking(found, found.calls, values), has_cue

    def changes(self, calls: Sequence[ToolCall]) -> bool:
        tools = (self._providers.tool(call.name) for call in calls)
        return any(tool and tool.risk == "write" for tool in tools)

    def _unserved(
        self, request: Request, topics: Sequence[tuple[str, float]], choice: Choice | None,
        classifier: Classifier,
    ) -> Request:  # fmt: skip
        language, topic = request.language, topics[0][0]
        least = _OVER_A_NARROW_TOPIC if topic in _NARROW else _OVER_ITS_TOPIC
        if choice and choice.likeness >= least:
            is_its_topic = _likeliest(classifier, choice).endswith(f".{topic}")
            is_meant = request.kind == "tool" or is_its_topic
            if is_meant or choice.likeness >= _OVER_UNSERVED:
                return _opened(request, choice)
        is_clear = request.sureness >= (_CLEARLY_A_COMMAND if topic == "command" else LIKELY)
        if not topic or not is_clear or is_trivia(request.words, language, topic):
            return Request("chat", language, request.words)
        if served := self._by_a_stand_in(request, topic):
            return served
        if topic != "command" and not (topic := sure_subject(request.words, language, topics)):
            return Request("chat", language, request.words, request.sureness)
        lack = language_data(language, "lacks")[topic]
        words = lack if topic == "command" else tr_in(language, "toolbox.unavailable", lack=lack)
        return replace(request, kind="unavailable", reply=words, is_open=True)

    def _by_a_stand_in(self, request: Request, subject: str) -> Request | None:
        def ask(provider: ToolProvider) -> tuple[ToolProvider, Tool | ToolCall | str | None]:
            return provider, provider.stand_in(subject, request.words)

        for provider, found in self._providers.each(ask):
            if isinstance(found, Tool):
                return replace(request, kind=provider.request_kind, tool=found, is_open=True)
            if isinstance(found, str):
                reply = tr_in(request.language, found)
                return replace(request, kind=provider.request_kind, reply=reply, is_open=True)
            if found:
                return self.request_for(request, Reading([found], by=provider.context.name))
        return None


def _has_form(form: str, text: str, language: Language) -> bool:
    return is_said("common", form, text, language) and not text.rstrip().endswith("?")


def _likeliest(classifier: Classifier, choice: Choice) -> str:
    odds = classifier.intents(choice.description)
    return max(odds, key=lambda intent: odds[intent])


def _takes(choice: Choice, chat: Request, topic: str) -> bool:
    """A skill may well be about cooking or words, and reading one does no harm."""
    if choice.is_asked and choice.tool and choice.likeness >= _OVER_ANY_QUESTION:
        return True
    if choice.has_its_verb and topic in _REMARKS and choice.likeness >= _OVER_ITS_TOPIC:
        return True  # the classifier takes a verb that it never saw for the subject of a remark
    if (
        chat.sureness < ACTS
        and choice.tool
        and choice.named
        and (choice.is_asked or choice.is_ordered)
    ):
        return choice.likeness >= (_SURE_LIKENESS if topic in _REMARKS else _OVER_UNSERVED)
    if chat.sureness < ACTS and topic not in _REMARKS:
        return choice.likeness >= _OVER_UNSERVED
    return topic in _SUBJECTS and choice.likeness >= (_OVER_CHAT if choice.tool else _SURE_LIKENESS)


def _opened(request: Request, choice: Choice) -> Request:
    is_sure = choice.likeness >= _SURE_LIKENESS and choice.lead >= _SURE_LEAD
    # A description is as near to "don't switch it on" as to "switch it on", so she asks first.
    is_sure = is_sure and not _has_form("not", request.words.rstrip("? "), request.language)
    # A question may go to a tool of which nothing is known, but never unasked.
    is_sure = is_sure and not (choice.is_asked and choice.tool and not seems_to_read(choice.tool))
    skill = "" if choice.tool else choice.name
    sureness = 0.9 if is_sure else 0.5
    return Request(
        "tool", request.language, request.words, sureness, tool=choice.tool, skill=skill,
        is_open=True,
    )  # fmt: skip


def _totals(odds: Mapping[str, float]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for intent, probability in odds.items():
        totals[intent.partition(".")[0]] += probability
    return totals


def _intents_of(ability: str, odds: Mapping[str, float]) -> list[tuple[str, float]]:
    """The likeliest first."""
    prefix = f"{ability}."
    own = [(name.removeprefix(prefix), p) for name, p in odds.items() if name.startswith(prefix)]
    return sorted(own, key=lambda pair: -pair[1])


def _cued(
    reader: Reader, intents: Sequence[tuple[str, float]], request: Request
) -> tuple[str, Wording, bool]:
    """The likeliest intent whose cue was said, in whichever language has it."""
    said = filter(None, (read(request.words, each) for each in starting_with(request.language)))
    wordings = [Wording(each, reader.name) for each in said]
    for intent, probability in intents:
        if probability < _RIVAL_INTENT * intents[0][1]:
            break
        for words in wordings:
            if words.knows(intent) and words.has(intent):
                return intent, words, True
    return intents[0][0], wordings[0], False
