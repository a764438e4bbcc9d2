"""One chat completion, from its request to the chunks of its stream."""

import secrets
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers.decoders import DecodeStream

from sonia_tui.engines.llm.small.network import Floats
from sonia_tui.engines.llm.small.sampling import Sampler
from sonia_tui.engines.llm.small.slot import Slot
from sonia_tui.engines.llm.small.vocabulary import Vocabulary

Chunk = dict[str, Any]

_READ_WITH_A_GUESS = 32
_SEARCHED, _COPIED = 48, 3  # tokens at the prompt's end, and of a guess that is taken from them


class Completion:
    """Raises ValueError, in llama.cpp's words, for a request that cannot be served."""

    def __init__(self, body: Mapping[str, Any], vocabulary: Vocabulary, context: int) -> None:
        self._body, self._vocabulary = body, vocabulary
        self._prompt = vocabulary.prompt(body["messages"], body.get("add_generation_prompt", True))
        if len(self._prompt) >= context:
            raise ValueError(f"the request exceeds the available context size ({context} tokens)")
        form = body.get("response_format")
        self._matcher = vocabulary.matcher(form["json_schema"]["schema"]) if form else None
        self._avoided = [vocabulary.tokens(each) for each in body.get("avoided_openings", ())]
        self._draft: list[int] = []
        self._log_probability = 0.0

    def chunks(self, slot: Slot) -> Iterator[Chunk]:
        body = self._body
        unread = slot.keep_for(self._prompt, "n_cache_reuse" in body)
        is_prefill = body["max_tokens"] == 1 and not body.get("logprobs")
        for _ in slot.read(self._prompt, 0 if is_prefill else _READ_WITH_A_GUESS):
            yield {"prompt_progress": {}}
        reason = "length" if is_prefill else (yield from self._written(slot))
        yield {"choices": [{"finish_reason": reason}], "timings": {"prompt_n": unread}}

    def _written(self, slot: Slot) -> Generator[Chunk, None, str]:
        body, start, decoder = self._body, len(self._prompt), DecodeStream(skip_special_tokens=True)
        repeats = body.get("dry_multiplier", 0), body.get("dry_allowed_length", 0)
        sampler, self._draft = Sampler(body["temperature"], slot.seed, *repeats), slot.draft
        if not (is_draft := body.get("draft")):
            slot.draft, slot.seed = [], secrets.randbits(32)

        def choose(logits: Floats, text: Sequence[int]) -> int:
            if self._matcher:
                is_allowed = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)
                logits = np.where(is_allowed, logits, -np.inf)
            logits[[each[-1] for each in self._avoided if each[:-1] == text[start:]]] = -np.inf
            token = sampler.choose(logits, text, len(text) - start)
            if body.get("logprobs"):
                self._log_probability = -float(np.log(np.exp(logits - logits[token]).sum()))
            return token

        written: list[int] = []
        for token in slot.write(self._prompt, choose, self._guess):
            written.append(token)
            if is_draft and written != slot.draft[: len(written)]:
                slot.draft = [*written]
            if token == self._vocabulary.end:
                return "stop"
            choice: Chunk = {"delta": {"content": decoder.step(self._vocabulary.tokenizer, token)}}
            if body.get("logprobs"):
                choice["logprobs"] = {"content": [{"logprob": self._log_probability}]}
            yield {"choices": [choice]}
            if self._matcher and self._matcher.consume_token(token) and self._matcher.is_stopped():
                return "stop"
            if len(written) >= body["max_tokens"]:
                break
        return "length"

    def _guess(self, text: Sequence[int]) -> Sequence[int]:
        """What the schema forces, or the draft, or what followed the last token in the question."""
        if self._matcher and (forced := self._matcher.compute_ff_tokens()):
            return forced
        if len(text) == len(self._prompt):
            return self._draft
        asked = self._prompt[-_SEARCHED:][::-1]
        if self._body["temperature"] or text[-1] not in asked:
            return ()
        return asked[: asked.index(text[-1])][::-1][:_COPIED]
