"""How surely a transcript ends the turn: by the recogniser, the text judge and the request."""

import math

from sonia_tui.config.languages import Language, words_in
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.hearing.turn_taking import Verdict, judge_words
from sonia_tui.engines.speech.contract import Heard
from sonia_tui.tools.contract import Request
from sonia_tui.tools.toolbox import Toolbox

# A logistic regression on the ends and inner pauses of recordings; see docs/performance.md.
_CLOSURE_WEIGHT, _WHOLENESS_WEIGHT, _BIAS = 1.2, 0.2, -4.0
_PLAIN, _CERTAIN, _FINISHED, _LIKELY = 0.2, -0.3, -0.5, -2.0  # log-odds
_PLAIN_COMMAND = 0.97  # the closure
_TELLS_LANGUAGE = 4  # words
_USUAL_WHOLENESS, _MOST_WHOLENESS = 2.0, 5.0


def verdict_on(
    heard: Heard, request: Request, toolbox: Toolbox, has_smart_turn: bool, usual: Language
) -> Verdict:
    """`usual` is the last turn's language. It may embed the words: keep it off the audio thread."""
    is_command = bool(request.calls) and request.is_exact
    plain = judge_words(request.words, heard.closure, heard.language)
    if plain is Verdict.UNFINISHED:
        return plain
    if request.missing:  # "Set a timer" may go on, and "Set a timer for" will
        is_cut = spoken_words(request.words)[-1] in words_in(request.language, "phrase_openers")
        return Verdict.UNFINISHED if is_cut else Verdict.DOUBTFUL
    if is_command:  # "three hours" may still go on with "and ten minutes"
        if heard.closure is None or plain is not Verdict.FINISHED:
            return Verdict.FINISHED
        return Verdict.PLAIN if heard.closure >= _PLAIN_COMMAND else Verdict.CERTAIN
    if heard.closure is None:
        # With no full stop either, only the words can say that a reply is worth starting.
        if plain is Verdict.UNSURE and _wholeness(request, toolbox, unknown=0.0) > 0:
            return Verdict.FINISHED if has_smart_turn else Verdict.LIKELY
        return plain
    if is_foreign_scrap(heard, usual):
        return Verdict.DOUBTFUL
    odds = _log_odds(heard.closure, _wholeness(request, toolbox))
    if odds >= _CERTAIN:
        return Verdict.PLAIN if odds >= _PLAIN else Verdict.CERTAIN
    if odds >= _FINISHED and has_smart_turn:
        return Verdict.FINISHED
    return Verdict.LIKELY if odds >= _LIKELY else Verdict.DOUBTFUL


def is_foreign_scrap(heard: Heard, usual: Language) -> bool:
    """Such words are as likely the misheard beginning of a sentence in the usual language."""
    return heard.language != usual and len(heard.text.split()) < _TELLS_LANGUAGE


def _wholeness(request: Request, toolbox: Toolbox, unknown: float = _USUAL_WHOLENESS) -> float:
    """An answer is seldom a sentence, and the examples have few."""
    classifier, is_answer = toolbox.host.classifier, len(request.words.split()) < 2
    if not classifier or is_answer or toolbox.approvals.is_waiting:
        return unknown
    odds = classifier.wholeness(request.words)
    return unknown if odds is None else min(odds, _MOST_WHOLENESS)


def _log_odds(closure: float, wholeness: float) -> float:
    closure = min(max(closure, 1e-4), 1 - 1e-4)
    closed = math.log(closure / (1 - closure))
    return _CLOSURE_WEIGHT * closed + _WHOLENESS_WEIGHT * wholeness + _BIAS
