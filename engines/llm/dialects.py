"""How OpenAI-compatible servers and their models differ. Each row has one in the tests."""

from dataclasses import dataclass
from typing import TypeVar


@dataclass(frozen=True)
class Thinking:
    """Marks around words that are not for the user. Any closer ends any thinking."""

    openers: tuple[str, ...]
    closers: tuple[str, ...]
    packaging: tuple[str, ...] = ()  # around the answer: dropped


@dataclass(frozen=True)
class Ending:
    """Tokens that end a message, which a server with the wrong template passes on as text."""

    marks: tuple[str, ...]


@dataclass(frozen=True)
class WrittenCall:
    """Marks around a call in the text, by their letters alone: <|tool_call|> is `toolcall`."""

    letters: str


@dataclass(frozen=True)
class Objection:
    """A refusal with this wording is met by the first of these changes that is still to be made.

    A change is a field to leave out, or a rewrite that `Manners` knows by name.
    """

    wording: str
    changes: tuple[str, ...]


@dataclass(frozen=True)
class Passing:
    """A fault that is worth the same request again, after each of these waits in seconds."""

    statuses: tuple[int, ...]
    waits: tuple[float, ...]
    only_if_told: bool = False  # how long to wait


Row = Thinking | Ending | WrittenCall | Objection | Passing
Kind = TypeVar("Kind", bound=Row)

HUNG_UP = 0  # the status of a connection that closed with no answer
LONGEST_WAIT_SECONDS = 10.0  # past this, the user is better told than kept waiting


def _tags(*names: str) -> Thinking:
    return Thinking(tuple(f"<{name}>" for name in names), tuple(f"</{name}>" for name in names))


def _harmony(channel: str) -> tuple[str, ...]:
    return tuple(f"{start}<|channel|>{channel}<|message|>" for start in ("<|start|>assistant", ""))


DIALECTS: dict[str, Row] = {
    "Qwen, DeepSeek": _tags("think", "thinking"),
    "Gemini, EXAONE": _tags("thought", "thoughts"),
    "Bedrock": _tags("reasoning"),
    "Seed, LongCat, MiniMax": _tags("seed:think", "longcat_think", "mm:think"),
    "Magistral": Thinking(("[THINK]",), ("[/THINK]",)),
    "Kimi": Thinking(("◁think▷",), ("◁/think▷",)),
    "Gemma 4": Thinking(("<|channel>thought",), ("<channel|>",)),
    "MedGemma": Thinking(("<unused94>",), ("<unused95>",)),
    "Harmony": Thinking(_harmony("analysis"), _harmony("final"), _harmony("commentary")),
    "Command A": Thinking(
        ("<|START_THINKING|>",), ("<|END_THINKING|>",), ("<|START_RESPONSE|>", "<|END_RESPONSE|>")
    ),
    "OpenThinker": Thinking(
        ("<|begin_of_thought|>",), ("<|end_of_thought|>",),
        ("<|begin_of_solution|>", "<|end_of_solution|>"),
    ),
    "Apriel": Thinking((), ("[BEGIN FINAL RESPONSE]",), ("[END FINAL RESPONSE]",)),
    "Hunyuan, Granite 3, GLM": Thinking((), (), (
        "<answer>", "</answer>", "<response>", "</response>", "<|begin_of_box|>", "<|end_of_box|>",
    )),

    "ChatML's end": Ending(("<|im_end|>", "<|im_start|>", "<|endoftext|>")),
    "Llama's end": Ending(("<|eot_id|>", "<|eom_id|>", "<|end_of_text|>", "<|eot|>")),
    "Gemma's end": Ending(("<end_of_turn>", "<turn|>", "<eos>")),
    "Mistral's end": Ending(("</s>", "[INST]")),
    "DeepSeek's end": Ending(("<｜end▁of▁sentence｜>",)),
    "Harmony's end": Ending(("<|return|>",)),
    "Command's end": Ending(("<|END_OF_TURN_TOKEN|>",)),

    "Hermes, Mistral, DeepSeek calls": WrittenCall(
        r"(start|begin|end)?(tool|function)(call|use|request|code)s?(section)?(start|begin|end)?"
    ),
    "Llama calls": WrittenCall(r"pythontag|function"),
    "Command calls": WrittenCall(r"(start|end)action|action(start|end)"),
    "XML calls": WrittenCall(r"invoke|tool|usetool"),

    "no tools": Objection(
        r"not support tools|tool choice requires|tools param requires|support tool use"
        r"|(tool|function) calling.{0,20} not (supported|enabled)",
        ("tools",),
    ),
    "no template arguments": Objection(
        r"template_kwargs|enable_thinking", ("chat_template_kwargs",)
    ),
    "must think": Objection(
        r"(reasoning|thinking) is (mandatory|required)|cannot be disabled|only works in thinking"
        r"|not support.{0,9}none|none.{0,9} is not supported",
        ("think briefly", "reasoning_effort", "chat_template_kwargs"),
    ),
    "no reasoning effort": Objection(
        r"reasoning.?effort|(reasoning|think) value|not support thinking", ("reasoning_effort",)
    ),
    "no temperature": Objection(r"temperature", ("temperature",)),
    "max_completion_tokens": Objection(
        r"max_completion_tokens|(unsupported|unknown|unrecogni[sz]ed).*max_tokens",
        ("rename max_tokens", "max_completion_tokens"),
    ),
    "no system role": Objection(
        r"system (role|message|prompt)s? (is |are )?not (supported|allowed)"
        r"|not support.{0,9}system|developer instruction is not enabled",
        ("fold system",),
    ),
    "no streaming": Objection(
        r"verified to stream|stream.{0,9} (does|is) not support|not support stream", ("stream",)
    ),
    "thought signatures": Objection(r"thought.?signature", ("sign calls",)),
    "thinking sent back": Objection(r"reasoning_content", ("return thinking",)),
    "no default model": Objection(r"default_model", ("first listed model",)),
    "no probabilities": Objection(r"log.?probs", ("top_logprobs", "logprobs")),

    "rate limit": Passing((429,), (0.0, 0.0), only_if_told=True),
    "overloaded": Passing((408, 502, 503, 504, 529), (0.5, 1.5)),
    "hung up": Passing((HUNG_UP,), (0.2,)),
}  # fmt: skip


def rows(kind: type[Kind]) -> list[Kind]:
    return [row for row in DIALECTS.values() if isinstance(row, kind)]
