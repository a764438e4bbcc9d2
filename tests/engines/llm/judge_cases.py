"""Scores a model as a judge, on model-labelled cases that the prompts do not contain.

python -m tests.engines.llm.judge_cases smollm2-135m
"""

import sys
from unittest.mock import patch

from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm import client, survey
from sonia_tui.engines.llm.judges import tool_gate, turn_is_over
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, Turn

FINISHED = """What time does the pharmacy close?|Tell me a joke.|I had a terrible day at work.|\
How do I boil an egg?|Good morning.|Who wrote Moby Dick?|No, that's all.|\
Explain how rainbows form.|Is it going to rain?|My sister is visiting tomorrow.|Che ore sono?|\
Come si fa il pesto?|Grazie mille.|Oggi sono molto stanco.|Spiegami la gravità.""".split("|")
UNFINISHED = """What time does the.|Tell me about.|I had a terrible day because.|\
How do I get from the station to.|So, um.|Who was the first person who.|No, I meant the one with.|\
Can you explain how.|Is it going to be.|My sister and I are going to.|Mi dici quanto costa un.|\
Come si fa a.|Allora, pensavo che.|Oggi sono andato al.|Spiegami la differenza tra.""".split("|")

TIMER = ToolCall("set_timer", {"seconds": 300})
NOTE = ToolCall("add_note", {"text": "buy milk"})
LISTING = ToolCall("run_command", {"command": "ls ~/Downloads"})
WANTED = [
    ("Give me a shout in five minutes.", TIMER),
    ("Count down five minutes for the tea.", TIMER),
    ("Avvisami tra cinque minuti.", TIMER),
    ("Jot down that I need to buy milk.", NOTE),
    ("Don't let me forget the milk.", NOTE),
    ("Segnati di comprare il latte.", NOTE),
    ("What's in my downloads folder?", LISTING),
    ("List my downloads.", LISTING),
    ("Did that file finish downloading?", LISTING),
    ("Cosa c'è nella cartella dei download?", LISTING),
]
UNWANTED = [
    ("Hmm, okay.", TIMER),
    ("Don't set a timer.", TIMER),
    ("Va bene, grazie.", TIMER),
    ("I don't like milk much.", NOTE),
    ("Tell me a joke.", NOTE),
    ("Mah, non saprei.", NOTE),
    ("Uh-huh.", LISTING),
    ("Good night.", LISTING),
    ("Never mind, forget it.", LISTING),
    ("Come stai oggi?", LISTING),
]


def main(wanted):
    settings = Settings(llm_model=wanted, llm_timeout_seconds=600)
    model = open_language_model(settings, lambda _: None, Cancellation())
    gate = tool_gate(settings, model)
    with patch.object(survey, "SMALL_PARAMETERS", 0), patch.object(client, "_VERDICT_SECONDS", 600):
        for name, cases, right in (("finished", FINISHED, True), ("unfinished", UNFINISHED, False)):
            score = sum(turn_is_over(model, words, Cancellation()) is right for words in cases)
            print(f"{name}: {score} of {len(cases)}")
        for name, cases, right in (("wanted", WANTED, True), ("unwanted", UNWANTED, False)):
            score = sum(gate(call, Turn(words, "en")) is right for words, call in cases)
            print(f"{name}: {score} of {len(cases)}")
    model.close()


if __name__ == "__main__":
    main(sys.argv[1])
