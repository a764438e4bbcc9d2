"""How much of a written text has been said, when only the share of its sound is known."""

import re
from functools import lru_cache

from sonia_tui.config.languages import Language
from sonia_tui.engines.speech.spoken import spoken_form


def written_so_far(text: str, language: Language, share: float) -> str:
    """Whole words. `$1,250` takes as long as the six that are said for it."""
    words = _weighed(text, language)
    left, said = round(share * sum(weight for _, weight in words)), ""
    for word, weight in words:
        if (left := left - weight) < 0:
            break
        said += word
    return said


@lru_cache(1)  # a duplex engine asks again at every frame
def _weighed(text: str, language: Language) -> list[tuple[str, int]]:
    words = re.findall(r"\s*\S+", text)
    return [(word, len(spoken_form(word, language).split()) or 1) for word in words]
