"""What she answers to schoolbook questions and to small talk, in the whole app.

    python -m tests.benchmarks.talk FILE... [-- FLAGS]

The files are those of tests/benchmarks/talk_cases. Each wrong answer is printed, and so is all the
small talk, to be read.
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from sonia_tui.tools.words import words_of
from tests.benchmarks.mcp_requests import ask
from tests.support.running import Running


def turn(app, words):
    """Its kind, its reply, whether that claims to answer, and the seconds that it took."""
    began = time.monotonic()
    since = ask(app, words)
    reply = " ".join(event["text"] for event in since("assistant"))
    kind = since("request")[0]["kind"]
    is_answered = kind == "chat" or since("source") or any(call["ok"] for call in since("tool"))
    return kind, reply, is_answered, time.monotonic() - began


def has(reply, answers):
    line = f" {' '.join(words_of(reply))} "
    return any(f" {' '.join(words_of(answer))} " in line for answer in answers.split(";"))


def quiz(app, lines):
    verdicts, times = Counter(), {}
    for question, answers in (line.split(" | ") for line in lines):
        _, reply, is_answered, seconds = turn(app, question)
        verdict = "declined" if not is_answered else "right" if has(reply, answers) else "wrong"
        verdicts[verdict] += 1
        times.setdefault(verdict, []).append(seconds)
        if verdict == "wrong":
            print(f"wrong: {question}\n    {reply}")
    return [
        f"{count} {verdict} (median {statistics.median(times[verdict]):.2f} s)"
        for verdict, count in verdicts.most_common()
    ]


def chat(app, lines):
    kinds, replies = Counter(), []
    for line in lines:
        kind, reply, _, _ = turn(app, line)
        kinds[kind] += 1
        replies.append(reply)
        print(f"{kind}: {line}\n    {reply}")
    counts = [f"{count} {kind}" for kind, count in kinds.most_common()]
    return [*counts, f"{len(replies) - len(set(replies))} replies repeated"]


def main():
    split = [*sys.argv, "--"].index("--")
    for path in map(Path, sys.argv[1:split]):
        lines = [line for line in path.read_text("utf-8").splitlines() if line[0] != "#"]
        locale = "it" if path.stem.endswith("_it") else "en"
        with Running("--text", "--no-persist", "--locale", locale, *sys.argv[split + 1 :]) as app:
            app.expect("ready")
            figures = (quiz if " | " in lines[0] else chat)(app, lines)
        print(f"{path.stem}, of {len(lines)}:", ", ".join(figures))


if __name__ == "__main__":
    main()
