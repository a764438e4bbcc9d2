"""Listens for her name in talk that is not yet for her. That talk goes no further than here."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.background import LatestOnly
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Notice
from sonia_tui.engines.hearing.expectations import expected_by, is_request, last_language
from sonia_tui.engines.hearing.floor import Floor
from sonia_tui.engines.hearing.name import overheard
from sonia_tui.engines.hearing.name.overheard import Phrase, Phrases
from sonia_tui.engines.hearing.phrases import is_stop
from sonia_tui.engines.hearing.turn_taking import FRAME_MS
from sonia_tui.engines.speech.contract import Heard, Recogniser, Utterance
from sonia_tui.engines.speech.language import language_of
from sonia_tui.engines.speech.name_calls import (
    PAUSE,
    Call,
    begins_like,
    find_call,
    holds_name,
    opens_like_a_question,
    without_name_at_edge,
)
from sonia_tui.engines.speech.opening import open_spare_recogniser
from sonia_tui.engines.speech.recognisers.expecting import begin
from sonia_tui.tools.calling.approval.answers import Answer, read_answer
from sonia_tui.tools.calling.approval.word import names_a_word
from sonia_tui.tools.contract import Trait

_SURE_WORDS = 3  # after the name, in a phrase that is not over
_TALK_WORDS = 3
_RETRY_S = 30
# For this long after other talk, a sound like her name is more often not a call.
_AMID_TALK_S = 15

IsEcho = Callable[[str, float], bool]  # given words, and when they began


@dataclass(frozen=True)
class Summons:
    """Speech that turned out to be for her."""

    frames: list[Audio]
    began_s: float
    seconds: float  # from the first of its frames until now
    words: str
    stream: Utterance | None  # has decoded the start of `frames`, and can go on


@dataclass(frozen=True)
class _Finding:
    phrase: Phrase
    text: str
    is_whole: bool
    call: Call | None
    first: Phrase | None  # of the request. None if there is none
    unhinted: str
    is_amid_talk: bool = False


class Spotter:
    """`shared` gives the engine's recogniser, if it has one that runs on this machine."""

    def __init__(
        self, context: EngineContext, floor: Floor, shared: Callable[[], Recogniser | None],
        summoned: Callable[[Summons], None], ended: Callable[[], None],
        is_echo: IsEcho = lambda words, began_s: False,
    ) -> None:  # fmt: skip
        self._context, self._floor, self._shared = context, floor, shared
        self._summoned, self._ended, self._is_echo = summoned, ended, is_echo
        self._phrases = Phrases()
        self._background = LatestOnly("name", context.post, self._failed)
        self._own: Recogniser | None = None
        self._held: _Finding | None = None
        self._talk_began: deque[float] = deque(maxlen=8)
        self._now_s = self._retry_s = 0.0
        self._has_failed = False

    @property
    def working(self) -> bool:
        return self._background.busy

    def prepare(self) -> None:
        """Blocks, and raises SoniaError. No speech server may hear what is not for her."""
        if not (self._shared() or self._own):
            settings = self._context.settings
            if settings.asr_url:
                settings = replace(settings, asr_url="", asr_model="")
            self._own = open_spare_recogniser(settings, self._context.emit)

    def hear(self, samples: Audio, is_voiced: bool, now_s: float) -> None:
        self._now_s = now_s
        self._phrases.push(samples, is_voiced, now_s)
        self._go_on()

    def forget(self) -> None:
        self._phrases.forget()
        self._held = None

    def _go_on(self) -> None:
        if self._held:
            self._act_on(self._held)
        if not (self._held or self._background.busy):
            self._look()
        is_over = self._phrases.silence >= overheard.TALK_OVER and not (self.working or self._held)
        if is_over and self._floor.has_speech and not self._floor.is_for_her:
            self._floor.speech_ended()
            self._ended()

    def _look(self) -> None:
        if not (recogniser := self._shared() or self._own):
            if self._now_s >= self._retry_s:
                self._retry_s = self._now_s + _RETRY_S
                self._background.submit(self.prepare, lambda _: None)
            return
        every = list(self._phrases.all)
        if not (phrase := next((each for each in every if each.text is None), None)):
            return
        earlier = every[: every.index(phrase)]
        if phrase.spoken or self._deserves_a_glance(phrase, earlier):
            phrase.was_glanced_at = True
            sound, is_whole, talk = phrase.sound(), phrase.spoken > 0, tuple(self._talk_began)
            work = partial(self._find, recogniser, earlier, phrase, sound, is_whole, talk)
            self._background.submit(work, self._found)

    def _deserves_a_glance(self, phrase: Phrase, earlier: list[Phrase]) -> bool:
        """A call that starts with her name is then captioned, and answered as soon as any."""
        if phrase.was_glanced_at or len(phrase.frames) < phrase.lead_in + overheard.GLANCE:
            return False
        last = (earlier[-1].text or "") if earlier else ""
        follows_silence = not earlier or phrase.lead_in >= overheard.REAL_PAUSE
        return follows_silence or holds_name(last, self._context.settings.name)

    def _find(
        self, recogniser: Recogniser, earlier: list[Phrase], phrase: Phrase, sound: Audio,
        is_whole: bool, talk_began: tuple[float, ...],
    ) -> _Finding:  # fmt: skip
        heard = self._overhear(recogniser, phrase, sound, is_whole)
        every, parts = [*earlier, phrase], [*(each.text or "" for each in earlier), heard.text]
        worded = [at for at, part in enumerate(parts) if part]
        for at, later in enumerate(every[1:]):
            parts[at] = parts[at] + PAUSE if later.follows_pause else parts[at].rstrip(".") + " "
        starts = [0, *accumulate(map(len, parts[:-1]))]
        asks = partial(is_request, self._context, language=heard.language, in_any=True)
        # An older mention was judged when more was known of what came before it.
        since = starts[worded[-2:][0]] if worded else 0
        call = find_call("".join(parts), self._context.settings.name, heard.language, asks, since)
        first = None
        if call and call.request:
            first = every[sum(start <= call.starts_at for start in starts) - 1]
        elif call and heard.text and earlier:  # the name alone, perhaps after a misheard request
            again = earlier[-1].stream or self._begin(recogniser, is_overheard=False)
            before = again.transcribe(earlier[-1].sound()).text
            if before and asks(before):
                call, first = replace(call, request=before), earlier[-1]
        elif not call and is_whole and self._needs_no_name(heard.text, heard.language):
            first = phrase
        finding = _Finding(phrase, heard.text, is_whole, call, first, heard.unhinted)
        began_s = (first or phrase).began_s
        if not (call and any(0 < began_s - each < _AMID_TALK_S for each in talk_began)):
            return finding
        readings = [
            *((each.text or "", each.unhinted) for each in earlier),
            (heard.text, heard.unhinted),
        ]
        if self._is_near_miss(call, readings, heard.language):
            return replace(finding, call=None, first=None)
        return replace(finding, is_amid_talk=True)

    def _is_near_miss(
        self, call: Call, readings: list[tuple[str, str]], language: Language
    ) -> bool:
        """Amid talk, a name that only the hint gave must come with a question or an order."""
        name = self._context.settings.name
        text, unhinted = next((r for r in reversed(readings) if holds_name(r[0], name)), ("", ""))
        if not unhinted:
            return False
        asks = opens_like_a_question(call.request, language) or is_request(
            self._context, call.request, language, in_any=True
        )
        return not (asks and begins_like(name, unhinted, text))

    def _overhear(
        self, recogniser: Recogniser, phrase: Phrase, sound: Audio, is_whole: bool
    ) -> Heard:
        if recogniser.guesses_freely:
            return self._begin(recogniser, is_overheard=True).transcribe(sound)
        phrase.stream = phrase.stream or self._begin(recogniser, is_overheard=False)
        if is_whole:
            return phrase.stream.transcribe(sound)
        words = phrase.stream.caption(sound)  # a transcript would put silence into a word
        return Heard(words, language_of(words, last_language(self._context)))

    def _begin(self, recogniser: Recogniser, is_overheard: bool) -> Utterance:
        expected = replace(expected_by(self._context), is_overheard=is_overheard)
        return begin(recogniser, self._context.settings.language, expected)

    def _needs_no_name(self, words: str, language: Language) -> bool:
        toolbox, hers = self._context.toolbox, self._floor.hers
        if toolbox.scheduler.ringing():
            calls = (toolbox.providers.understand(words, language) or ((), language))[0]
            if toolbox.dismisses(words) or any(
                toolbox.providers.has_trait(call, Trait.ENDS_A_RING) for call in calls
            ):
                return True
        if hers.is_asking and (read_answer(words) is Answer.NO or names_a_word(words)):
            return True
        return hers.wants_floor and is_stop(words)

    def _found(self, finding: _Finding) -> None:
        phrase, call = finding.phrase, finding.call
        if phrase not in self._phrases.all:
            return
        if finding.is_whole:
            phrase.text, phrase.unhinted = finding.text, finding.unhinted
        is_echo = self._is_echo(finding.text, phrase.began_s)
        if (call and not is_echo) or (finding.first and not call):
            is_sure = finding.is_whole or (call and call.words_after >= _SURE_WORDS)
            self._held = finding if is_sure else None
        else:
            is_talk = len(finding.text.split()) >= _TALK_WORDS and not is_echo
            self._floor.overheard(is_talk)
            if is_talk:
                self._talk_began.append(phrase.began_s)
        self._go_on()

    def _act_on(self, finding: _Finding) -> None:
        every, phrase, call = list(self._phrases.all), finding.phrase, finding.call
        if phrase not in every or (finding.first and finding.first not in every):
            self._held = None
            return
        later = every[every.index(phrase) + 1 :]
        ends_on_name = call and not call.words_after and finding.text
        is_only_name = not without_name_at_edge(finding.text, self._context.settings.name)
        pause = (
            overheard.LONG_PAUSE if is_only_name and finding.is_amid_talk else overheard.REAL_PAUSE
        )
        if ends_on_name and phrase.silence_after < pause:
            # "Sonia ... told me so": what follows so soon is judged together with the name.
            self._held = None if later else finding
            return
        first = finding.first or (later[0] if later else None)
        frames = self._phrases.frames_from(first) if first else []
        seconds = len(frames) * FRAME_MS / 1000
        if finding.first and finding.first is not phrase and is_only_name and not later:
            # After a pause, Whisper may write the name and nothing of the request before it.
            before = every[every.index(phrase) - 1]
            unwanted = len(phrase.frames) - phrase.lead_in + len(before.frames) - before.spoken
            frames = frames[: len(frames) - unwanted]
        self.forget()
        if not first:
            self._floor.hailed()
            self._ended()
            return
        self._floor.called(by_name=call is not None)
        words = call.request if call else finding.text
        self._summoned(Summons(frames, first.began_s, seconds, words, first.stream))

    def _failed(self, error: SoniaError) -> None:
        if not self._has_failed:
            self._context.emit(Notice("error", tr("engine.cannot_spot", cause=error)))
        self._has_failed = True
        self.forget()
