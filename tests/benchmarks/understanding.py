"""How many requests are taken for their kind, typed and spoken, and how long that takes.

    python -m tests.benchmarks.understanding FILE.jsonl

Each line has `text`, `language` and `kind`. The English ones are also said by Piper and heard by
Whisper base, which chooses the language itself.
"""

import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.engines.speech.language import language_of
from tests.support.spoken import recogniser, silence, spoken
from tests.support.workbench import Workbench

INTERCHANGEABLE = {"timer", "alarm", "reminder"}
NEWER_THAN_THE_LABELS = ("fact", "health")


def main():
    rows = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines())
    rows = [row for row in rows if "kind" in row]
    marks, times = defaultdict(list), []

    def mark(way, row, kind):
        kind = "chat" if kind in NEWER_THAN_THE_LABELS else kind
        is_right = kind == row["kind"] or {kind, row["kind"]} <= INTERCHANGEABLE
        marks[way, row["language"]].append(is_right)
        if row["kind"] in ("chat", "unavailable"):
            marks[way, row["kind"]].append(is_right)

    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder))
        learner = Learner(settings, lambda _: None)
        learner.prepare()
        toolbox = Workbench(settings, learner).toolbox
        toolbox.warm_up()
        for row in rows:
            began = time.perf_counter()
            mark("typed", row, toolbox.understand(row["text"], language_of(row["text"], "en")).kind)
            times.append(1000 * (time.perf_counter() - began))
        for row in (row for row in rows if row["language"] == "en"):
            sound = np.concatenate([silence(0.3), spoken(row["text"]), silence(0.2)])
            heard = recogniser().begin(None).transcribe(sound)
            mark("spoken", row, toolbox.understand(heard.text, heard.language).kind)
    for name, found in sorted(marks.items()):
        print(*name, f"{sum(found)} of {len(found)}, {100 * sum(found) / len(found):.1f}%")
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"median {statistics.median(times):.1f} ms, p95 {p95:.1f}, at most {max(times):.0f}")


if __name__ == "__main__":
    main()
