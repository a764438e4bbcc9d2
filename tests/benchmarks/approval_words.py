"""Checks that the default recogniser hears each approval word, for docs/tools.md.

python -m tests.benchmarks.approval_words
"""

import numpy as np

from sonia_tui.config.languages import LANGUAGES, words_in
from sonia_tui.engines.speech.recognisers.expecting import Expected, begin
from sonia_tui.tools.calling.approval.word import Try, read_try
from tests.benchmarks.hearing import KOKORO, by_kokoro
from tests.support.spoken import recogniser


def misses(language, voice):
    words, confirm = words_in(language, "approval_words"), words_in(language, "confirm")[0]
    sounds = by_kokoro([f"{confirm.title()} {word}." for word in words], [voice])
    for word, sound in zip(words, sounds, strict=True):
        utterance = begin(recogniser(), None, Expected(language, is_asked=True))
        heard = utterance.transcribe(np.pad(sound, (8_000, 3_000))).text
        if read_try(heard, word) is not Try.RIGHT:
            yield f"{word}: {heard}"


if __name__ == "__main__":
    for language in LANGUAGES:
        for voice in KOKORO[language]:
            missed, count = list(misses(language, voice)), len(words_in(language, "approval_words"))
            print(f"{voice}: {count - len(missed)} of {count}", *missed, sep="\n  ", flush=True)
