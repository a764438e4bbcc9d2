"""A small library of places, and questions that it answers. Its words are model-written."""

import numpy as np
import soundfile

from tests.benchmarks.clips import RATE
from tests.support.spoken import spoken
from tests.support.zim import article, write_zim

TOWNS = {
    "Silver Lake": (1802, "Mary Stone", "4,200", "cheese"),
    "North Bridge": (1644, "Peter Hall", "18,900", "paper mills"),
    "Green Valley": (1871, "Alice Brown", "7,350", "apples"),
    "Port Henry": (1759, "James Cole", "52,000", "shipyards"),
}
QUESTIONS = ("When was {} founded?", "Who founded {}?", "What is the population of {}?")
_FILLER = (
    "The railway reached it late, and most goods still came by road. A market is held every week "
    "in the main square. Winters are mild and wet, and snow is rare. It has two schools."
)


def library_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    pages = (
        article(
            name,
            f"{name} is a town known for its {trade}. It was founded in {year} by {founder}.",
            _FILLER,
            Population=people,
        )
        for name, (year, founder, people, trade) in TOWNS.items()
    )
    return write_zim(folder / "towns.zim", pages)


def questions_in(folder):
    """Clips in her own voice, since no public recording asks about these."""
    texts = [question.format(name) for question in QUESTIONS for name in TOWNS]
    paths = [folder / f"question-{number}.flac" for number in range(len(texts))]
    for text, path in zip(texts, paths, strict=True):
        soundfile.write(path, np.pad(spoken(text), RATE // 2), RATE)
    return paths
