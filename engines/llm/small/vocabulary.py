"""The model's chat template and tokens, and which of those a JSON schema allows next."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from sonia_tui.engines.llm.checkpoint import chat_template, described

if TYPE_CHECKING:
    from llguidance import LLMatcher, LLTokenizer


class Vocabulary:
    def __init__(self, source: Path) -> None:
        self._file, config = str(source / "tokenizer.json"), described(source, "config")
        self.tokenizer = Tokenizer.from_file(self._file)
        self.end: int = config["eos_token_id"]
        self._size: int = config["vocab_size"]
        templates = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = templates.from_string(chat_template(source))

    def prompt(self, messages: Sequence[Mapping[str, Any]], is_to_answer: bool) -> list[int]:
        text = self._template.render(messages=messages, add_generation_prompt=is_to_answer)
        return self.tokens(text)

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def matcher(self, schema: Mapping[str, Any]) -> "LLMatcher":
        """Raises ValueError for a schema that cannot be followed."""
        from llguidance import LLMatcher

        # With the spacing fixed, most of the JSON is forced, and costs no pass of its own.
        grammar = LLMatcher.grammar_from_json_schema(
            dict(schema),
            overrides={
                "item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False,
                "lenient": True, "coerce_one_of": True,
            },
        )  # fmt: skip
        matcher = LLMatcher(self._guide, grammar, log_level=0)
        if matcher.is_error():
            raise ValueError(f"schema: {matcher.get_error()}")
        return matcher

    @cached_property
    def _guide(self) -> "LLTokenizer":
        from llguidance import LLTokenizer

        return LLTokenizer(self._file, self._size, self.end, slices=[])
