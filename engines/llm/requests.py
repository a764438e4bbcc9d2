"""Writes the bodies of requests, and learns from a server's refusals how to write the next."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, cycle
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.fitting import fitted, tokens_of_tools
from sonia_tui.engines.llm.manners import Body, Manners
from sonia_tui.engines.llm.messages import NO_WORDS, chat_messages, tool_definitions
from sonia_tui.engines.llm.survey import Survey
from sonia_tui.engines.llm.window import Window, estimate_tokens, tokens_of

_VERDICT_TOKENS = 4
_ARGUMENT_TOKENS = 160
_SENTENCE_TOKENS = 32
_DRAFT_TOKENS = 16
# A prefill leaves this much for the question, so that a trim falls while the user still speaks.
_QUESTION_TOKENS = 100
_SHARE_FOR_A_TURN = 0.4  # of the room, where a note and results may come with the question
# llama.cpp makes a checkpoint four tokens before the end, so this puts one ahead of the next words.
_ONE_TOKEN = "."
# llama.cpp and vLLM heed the first, Ollama the second.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
# Given a long past, a small model slows down and copies its own last reply for ever.
_SMALL_MODEL_PAST_TOKENS = 600
# With no break at new lines, the template counts as part of a repeat, so openings vary too.
_NO_REPEATS = {
    "dry_multiplier": 0.8,
    "dry_allowed_length": 5,
    "dry_penalty_last_n": 1024,
    "dry_sequence_breakers": [""],  # it wants one, and searches its vocabulary for any other
    "samplers": ["top_k", "dry", "top_p", "min_p", "temperature"],  # it costs less on a shortlist
}
# When old exchanges go, the server moves the rest up in its cache and need not read it again.
_CHEAP_TRIMS = {"n_cache_reuse": 32}
_NO_SCHEMA = re.compile(r"response.format|schema|grammar|structured output", re.I)
_STATED_CONTEXT = re.compile(r"context (?:size \(|length is |length of only )(\d{3,9})")


class RequestWriter:
    def __init__(self, settings: Settings, survey: Survey) -> None:
        self.survey = survey
        self._settings = settings
        self._context = settings.llm_context_window or survey.context
        self._windows: dict[str, Window] = defaultdict(Window)  # one for each use
        self.manners = Manners(survey.first_listed)
        # Among many tools a small model picks wrongly, and takes seconds to read them.
        if survey.is_small or not (survey.calls_tools and settings.llm_tools):
            self.manners.changes.add("tools")
        self._refused_formats: list[Body] = []  # one odd schema says nothing of the others

    @property
    def calls_tools(self) -> bool:
        return "tools" not in self.manners.changes

    def reply(self, prompt: Prompt) -> Body:
        most = self._settings.llm_max_tokens
        if prompt.is_draft:
            return self._chat(prompt, min(most, _DRAFT_TOKENS)) | {"draft": True}
        return self._chat(prompt, most)

    def prefill(self, prompt: Prompt, caption: str = "") -> Body:
        body = self._chat(prompt, max_tokens=1, is_ahead=True)
        if body["messages"][-1]["content"] == NO_WORDS and self.survey.is_llama_cpp:
            body["messages"][-1]["content"] = caption or _ONE_TOKEN
            body["add_generation_prompt"] = False  # the next words would throw those tokens away
        elif body["messages"][-1]["content"] == NO_WORDS and caption:
            body["messages"][-1]["content"] = caption
        return body if caption else self._repeatable(body)

    def before_a_verdict(self, instruction: str) -> Body:
        """Has llama.cpp read a judge's instruction."""
        body = self.verdict(instruction, _ONE_TOKEN, ())
        del body["grammar"]
        return self._repeatable(body | {"max_tokens": 1, "add_generation_prompt": False})

    def verdict(self, instruction: str, case: str, options: Sequence[str]) -> Body:
        """Later paragraphs of `instruction` are examples, each ending in a line with its verdict.

        They go as earlier turns, which a small model follows far better than a list.
        """
        rule, *examples = instruction.split("\n\n")
        turns = [text for example in examples for text in example.rsplit("\n", 1)] + [case]
        roles = chain(["system"], cycle(["user", "assistant"]))
        messages = [{"role": next(roles), "content": text} for text in (rule, *turns)]
        body: Body = {"messages": messages, "max_tokens": _VERDICT_TOKENS, "temperature": 0}
        if self.survey.is_llama_cpp:
            body["grammar"] = "root ::= " + " | ".join(map(json.dumps, options))
        return self._completed(body)

    def scored(self, prompt: Prompt) -> Body:
        """Its likeliest answer, with the probability of each token."""
        messages = chat_messages(prompt.system, [*_examples_of(prompt), *prompt.entries], False)
        body: Body = {"messages": messages, "max_tokens": _SENTENCE_TOKENS, "temperature": 0}
        return self._completed(body | {"logprobs": True, "top_logprobs": 1})

    def arguments(self, instruction: str, words: str, schema: Mapping[str, Any]) -> Body:
        """A schema, unlike a forced call, needs nothing of the template, and half the tokens."""
        messages = [{"role": "system", "content": instruction}, {"role": "user", "content": words}]
        body: Body = {"messages": messages, "max_tokens": _ARGUMENT_TOKENS, "temperature": 0}
        closed = {**schema, "additionalProperties": False}
        form = {"type": "json_schema", "json_schema": {"name": "arguments", "schema": closed}}
        if form not in self._refused_formats:
            body["response_format"] = form
        if self.survey.is_llama_cpp:
            body["return_progress"] = True
        return self._completed(body)

    def shrink(self, body: Body, overflow: Refusal) -> bool:
        """Believe in a smaller context. Returns whether `body` had an old exchange to lose."""
        if sum(message["role"] == "user" for message in body["messages"]) < 2:
            return False
        texts = [json.dumps(body.get("tools", [])), *(m["content"] for m in body["messages"])]
        stated = map(int, _STATED_CONTEXT.findall(overflow.said))
        self._context = min(self._context, sum(map(estimate_tokens, texts)), *stated)
        return True

    def do_without(self, body: Body, refusal: Refusal) -> set[str]:
        """What the server objects to in `body`. It is not sent so again."""
        fields = self.manners.learn(body, refusal.said)
        if not fields and "response_format" in body and _NO_SCHEMA.search(refusal.said):
            self._refused_formats.append(body["response_format"])
            return {"response_format"}
        return fields

    def fullness(self, prompt: Prompt) -> tuple[int, int]:
        """The tokens that it would send, and the most that it may. Changes nothing."""
        _, fixed, room = self._budget(prompt, is_ahead=False)
        window = copy(self._windows[prompt.use])
        used = fixed + tokens_of(window.fit(prompt.entries, room, self._context))
        return used, max(fixed + room, 1)

    def is_cut(self, prompt: Prompt) -> bool:
        """Whether its system prompt, or a tool that it needs, has no room."""
        sent = self._budget(prompt, is_ahead=False)[0]
        lost = {spec.name for spec in prompt.tools} - {spec.name for spec in sent.tools}
        return sent.system != prompt.system or (self.calls_tools and not lost <= prompt.spare_tools)

    def _budget(self, prompt: Prompt, is_ahead: bool) -> tuple[Prompt, int, int]:
        """What to send of it, the tokens of all but the talk, and those left for the talk."""
        room = self._context - min(self._settings.llm_max_tokens, self._context // 2)
        prompt = fitted(prompt if self.calls_tools else replace(prompt, tools=()), room)
        fixed = estimate_tokens(prompt.system) + tokens_of_tools(prompt.tools)
        fixed += tokens_of(_examples_of(prompt)) + (
            estimate_tokens(prompt.note) * bool(prompt.note)
        )
        room -= fixed
        is_only_talk = self.survey.is_restricted and not prompt.tools
        if is_only_talk and not self._settings.llm_context_window:
            room = min(room, _SMALL_MODEL_PAST_TOKENS)
        spare = max(_QUESTION_TOKENS, round(room * _SHARE_FOR_A_TURN) if prompt.tools else 0)
        return prompt, fixed, room - spare * is_ahead

    def _chat(self, prompt: Prompt, max_tokens: int, is_ahead: bool = False) -> Body:
        prompt, fixed, room = self._budget(prompt, is_ahead)
        tools, context = tool_definitions(prompt.tools), self._context
        entries = self._windows[prompt.use].fit(prompt.entries, room, context)
        if fixed + tokens_of(entries) > 2 * context:  # too long by any count: Ollama would not say
            raise SoniaError(tr("llm.overflow"))
        body: Body = {
            "messages": chat_messages(
                prompt.system, [*_examples_of(prompt), *entries], self.calls_tools, prompt.note
            ),
            "max_tokens": max_tokens,
            "temperature": self._settings.llm_temperature,
        }
        if tools:
            body["tools"] = tools
        if self.survey.is_llama_cpp:  # so that it notices a hang-up while it reads the prompt
            body["return_progress"] = True
        if self.survey.is_small and self.survey.is_llama_cpp:
            body |= _NO_REPEATS | _CHEAP_TRIMS | {"avoided_openings": [*prompt.avoided_openings]}
        return self._completed(body)

    def _repeatable(self, prefill: Body) -> Body:
        """llama-server b9222 aborts if a recurrent model's cache holds just the prompt that it is
        sent. A second token puts the first into the cache.
        """
        return prefill | {"max_tokens": 2, "ignore_eos": True} if self.survey.build else prefill

    def _completed(self, body: Body) -> Body:
        usual = {"model": self.survey.model, "stream": True, **_NO_THINKING}
        return self.manners.written(usual | body)


def _examples_of(prompt: Prompt) -> list[Entry]:
    turns = zip(cycle(["user", "assistant"]), chain(*prompt.examples))
    return [Entry(0, {"role": role, "content": text}) for role, text in turns]
