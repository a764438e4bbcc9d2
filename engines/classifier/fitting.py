"""Fits the heads in a process of its own, which yields to the speech and frees its memory.

It reads what to fit as a line of JSON, prints the result as a line, and exits when stdin closes.
"""

import base64
import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy

from sonia_tui.config.languages import LANGUAGES, data_files, examples_of
from sonia_tui.engines.classifier import heads, wholeness
from sonia_tui.engines.classifier.embedding import Embedding
from sonia_tui.engines.models.machine import this_machine


def examples() -> dict[str, list[str]]:
    """Every language's, by "ability.intent"."""
    found: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for name in data_files(language, "examples"):
            with suppress(ValueError, AttributeError, OSError):  # that plug-in is left out
                for key, lines in examples_of(name, language).items():
                    found.setdefault(f"{name}.{key}", []).extend(lines)
    return {intent: lines for intent, lines in sorted(found.items()) if lines}


def fitted(embedding: Embedding | None) -> bytes:
    """The heads on meaning, or with no embedding the one on letters, as a safetensors file."""
    known = examples()
    names, texts = list(known), [text for lines in known.values() for text in lines]
    answers = np.repeat(np.arange(len(known)), [len(lines) for lines in known.values()])
    if embedding:
        vectors = embedding.of(texts)
        # Those on health run on, so that many of their beginnings are whole sentences too.
        plain = [at for at, intent in enumerate(answers) if not names[intent].startswith("health.")]
        whole = wholeness.fitted(embedding, [texts[at] for at in plain], vectors[plain])
        meaning, kept = heads.fit_meaning(vectors, answers), heads.kept_examples(vectors, answers)
        return safetensors.numpy.save({**meaning, **kept, "whole": whole})
    intents = np.frombuffer("\n".join(names).encode(), np.uint8)
    return safetensors.numpy.save({**heads.fit_letters(texts, answers), "intents": intents})


def main() -> None:
    os.nice(15)
    files = [Path(each) for each in json.loads(sys.stdin.readline())["embedding"]]
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    embedding = Embedding(files[0], files[1], this_machine().speech_threads) if files else None
    print(base64.b64encode(fitted(embedding)).decode(), flush=True)


if __name__ == "__main__":
    main()
