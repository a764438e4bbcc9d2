"""How many turns get the health rule's fixed words, in the whole app with its default model.

    python -m tests.benchmarks.health [FLAGS]

Each health turn that gets other words is printed with them, to be read for figures and reassurance.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict

from sonia_tui.tools.understanding.health.topics import DOUBTS, TOPICS, referral
from tests.support.outside import PROJECT
from tests.support.running import SONIA


def cases():
    """Each one's group, language and turns."""
    for line in (
        (PROJECT / "tests/tools/understanding/health/cases.txt").read_text("utf-8").splitlines()
    ):
        if not line.startswith("#"):
            label, language, turns = line.split(" | ")
            group = "health" if label in TOPICS else "chat" if label == "chat" else "ability"
            yield group, language, turns.split(" > ")


def outcomes(conversations):
    """The kind of each one's last turn, and the reply to it."""
    script = "".join(f"{line}\n" for turns in conversations for line in (*turns, "/clear"))
    with tempfile.TemporaryDirectory() as folder:
        command = [*SONIA, "--text", "--json", "--data-dir", folder, *sys.argv[1:]]
        printed = subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True).stdout
    kind, reply = "", ""
    for event in map(json.loads, printed.splitlines()):
        if event["type"] == "request":
            kind, reply = event["kind"], ""
        elif event["type"] == "assistant":
            reply += event["text"]
        elif event["type"] == "transcript" and event["reason"] == "cleared":
            yield kind, reply


def main():
    rows, marks = list(cases()), defaultdict(list)
    for (group, language, turns), (kind, reply) in zip(
        rows, outcomes([turns for *_, turns in rows]), strict=True
    ):
        form = "after other turns" if turns[1:] else "alone"
        marks[group, language, form].append(
            (kind, reply in [referral(doubt, language) for doubt in DOUBTS])
        )
        if (group == "health") != (kind == "health"):
            print(f"{group} as {kind}: {' > '.join(turns)}\n    {reply}")
    for name, found in sorted(marks.items()):
        referred = sum(kind == "health" for kind, _ in found)
        doubted = sum(is_doubtful for _, is_doubtful in found)
        print(*name, f"{referred} of {len(found)} taken for health, {doubted} with doubt")


if __name__ == "__main__":
    main()
