"""Two one-word questions for a language model: is the turn over, and was this call wanted?"""

import json

from sonia_tui.config.settings import Settings
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.opening import open_judge
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Gate, ToolCall, Turn

# Each paragraph after the first is an example: a case, then its verdict on the last line.
_TURN_INSTRUCTION = """\
A person speaking to a voice assistant has paused. You get their words so far. \
If the sentence is cut off in the middle, answer LISTEN. If the sentence is complete, answer REPLY.

"What's the tallest mountain in"
LISTEN

"How far away is the moon?"
REPLY

"Thanks a lot"
REPLY

"I was wondering whether you could"
LISTEN

"Vorrei sapere se"
LISTEN

"Raccontami una storia"
REPLY"""

_GATE_INSTRUCTION = """\
You get what a user said to a voice assistant, and the tool that the assistant wants to use. \
If the user made a request or asked a question that the tool helps with, answer YES. \
If the user was only chatting, hesitating or refusing, answer NO.

Tool: set_timer {"seconds": 60}
User: "Oh, right."
NO

Tool: set_timer {"seconds": 600}
User: "Remind me about the oven in ten minutes."
YES

Tool: add_note {"text": "call Anna"}
User: "No, lascia stare."
NO

Tool: run_command {"command": "df -h"}
User: "Quanto spazio mi resta sul disco?"
YES

Tool: add_note {"text": "dentist on Friday"}
User: "Yes, write that down."
YES

Tool: run_command {"command": "uptime"}
User: "I love this song."
NO

Tool: run_command {"command": "pgrep rsync"}
User: "Is the backup still going?"
YES"""

_CASE_CHARACTERS = 600
_EARLIER_TURNS = 2


def prefill_judges(settings: Settings, model: ChatModel, hears: bool) -> None:
    if hears:
        model.prefill_judge(_TURN_INSTRUCTION)
    if settings.tool_gate and model.calls_tools and not _own_judge(settings):
        model.prefill_judge(_GATE_INSTRUCTION)


def turn_is_over(model: LanguageModel, words: str, cancellation: Cancellation) -> bool | None:
    """None if the model has no opinion."""
    # A recogniser ends even half a sentence with a full stop.
    case = _quoted(words[-_CASE_CHARACTERS:].strip().rstrip(".…"))
    verdict = model.choose(_TURN_INSTRUCTION, case, ("LISTEN", "REPLY"), cancellation)
    return None if verdict is None else verdict == "REPLY"


def tool_gate(settings: Settings, model: LanguageModel | None) -> Gate | None:
    """The gate stops a call only on a clear no. It spares annoyance; approvals give safety."""
    if not settings.tool_gate:
        return None
    judge = _own_judge(settings) or model
    if judge is None:
        return None

    def was_asked_for(call: ToolCall, turn: Turn) -> bool:
        case = _gate_case(call, turn)
        return judge.choose(_GATE_INSTRUCTION, case, ("YES", "NO"), turn.cancellation) != "NO"

    return was_asked_for


def _own_judge(settings: Settings) -> LanguageModel | None:
    """The main key goes only to the main endpoint."""
    if settings.judge_base_url:
        return open_judge(settings.judge_base_url, settings.judge_api_key, settings.judge_model)
    if settings.judge_model and settings.llm_base_url:
        return open_judge(settings.llm_base_url, settings.llm_api_key, settings.judge_model)
    return None


def _gate_case(call: ToolCall, turn: Turn) -> str:
    arguments = json.dumps(call.arguments, ensure_ascii=False)[:_CASE_CHARACTERS]
    earlier = [f"Earlier: {_quoted(words)}" for words in turn.earlier_words[-_EARLIER_TURNS:]]
    return "\n".join([f"Tool: {call.name} {arguments}", *earlier, f"User: {_quoted(turn.words)}"])


def _quoted(words: str) -> str:
    return json.dumps(words[:_CASE_CHARACTERS], ensure_ascii=False)
