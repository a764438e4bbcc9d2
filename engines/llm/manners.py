"""What one server wants of a request, as learnt from its refusals and its replies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sonia_tui.engines.llm.dialects import Objection, rows
from sonia_tui.engines.llm.messages import Message

Body = dict[str, Any]

_THINKING_TOKENS = 1500  # they come out of the same limit as the answer
_FEWEST_FOR_AN_ANSWER = 5  # a prefill and a verdict have less, and are not worth thinking over
# Google's value for a call that its model did not make.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_MESSAGES_RECALLED = 200


@dataclass(frozen=True)
class Proof:
    """What came with one message's calls, and must go back with them."""

    signatures: Mapping[str, object]  # for each call's id, its `extra_content` or None
    details: list[Any]  # OpenRouter's `reasoning_details`
    thinking: str


class Manners:
    def __init__(self, first_listed: str = "") -> None:
        self.changes: set[str] = set()
        self.first_listed = first_listed
        self._proofs: tuple[Proof, ...] = ()

    def learn(self, body: Body, said: str) -> set[str]:
        """The change that meets this refusal of `body`, if there is one left to make."""
        met = (row for row in rows(Objection) if re.search(row.wording, said, re.IGNORECASE))
        for change in (change for row in met for change in row.changes):
            if self._changed(body, {change}) != body:
                self.changes = self.changes | {change}
                return {change}
        return set()

    def recall(self, proof: Proof) -> None:
        self._proofs = (*self._proofs[-_MESSAGES_RECALLED:], proof)

    def written(self, body: Body) -> Body:
        return self._changed(body | {"messages": self._with_proofs(body["messages"])}, self.changes)

    def _changed(self, body: Body, changes: set[str]) -> Body:
        body, messages = dict(body), body["messages"]
        if "think briefly" in changes and body.get("reasoning_effort") == "none":
            body["reasoning_effort"] = "low"
            for limit in ("max_tokens", "max_completion_tokens"):
                if body.get(limit, 0) >= _FEWEST_FOR_AN_ANSWER:
                    body[limit] += _THINKING_TOKENS
        if "rename max_tokens" in changes and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        if "first listed model" in changes:
            body["model"] = self.first_listed or body["model"]
        if "fold system" in changes and messages[0]["role"] == "system":
            system, first, *rest = messages
            messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        if "sign calls" in changes:
            messages = [_signed(message) for message in messages]
        if "return thinking" in changes:
            messages = [_with_thinking(message, self._proof_of(message)) for message in messages]
        body["messages"] = messages
        return {field: value for field, value in body.items() if field not in changes}

    def _proof_of(self, message: Message) -> Proof | None:
        ids = [call["id"] for call in message.get("tool_calls", ())]
        return next((each for each in self._proofs if ids and ids[0] in each.signatures), None)

    def _with_proofs(self, messages: list[Message]) -> list[Message]:
        """Calls that were signed together go back in one message, ahead of their results."""
        written: list[Message] = []
        last: Proof | None = None
        asking: Message = {}
        for message in messages:
            proof = self._proof_of(message)
            if not (proof and (proof.details or any(proof.signatures.values()))):
                last = last if message["role"] == "tool" else None
                written.append(message)
                continue
            if proof is not last:
                last, asking = proof, {**message, "tool_calls": []}
                asking |= {"reasoning_details": proof.details} if proof.details else {}
                written.append(asking)
            for call in message["tool_calls"]:
                signature = proof.signatures.get(call["id"])
                signed = {**call, "extra_content": signature} if signature else call
                asking["tool_calls"].append(signed)
        return written


def _signed(message: Message) -> Message:
    if not message.get("tool_calls"):
        return message
    first, *others = message["tool_calls"]
    return message | {"tool_calls": [{"extra_content": _UNSIGNED, **first}, *others]}


def _with_thinking(message: Message, proof: Proof | None) -> Message:
    if message["role"] != "assistant":
        return message
    return message | {"reasoning_content": (proof.thinking if proof else "") or " "}
