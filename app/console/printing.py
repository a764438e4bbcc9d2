"""What is only printed: a cumulative log, JSON Lines, and the lines of the subcommands."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from sonia_tui.config.safe_text import exact, inert, legible, one_line
from sonia_tui.config.strings import tr
from sonia_tui.engines import events
from sonia_tui.engines.events import Event

PROGRESS_STEPS = 10
_AFTER_CALLS = (events.User, events.Assistant, events.Approval, events.Transcript, events.Summary)


def say(text: str) -> None:
    print(inert(text), flush=True)


def json_line(event: Event, time: float) -> str:
    """Pure ASCII, so that no control or bidirectional character reaches a terminal."""
    line = json.dumps({"type": event.type, "t": round(time, 3), **asdict(event)})
    return line.replace("\x7f", "\\u007f")


def transcript_line(event: Event, _time: float) -> str | None:
    """Only what the assistant said."""
    return inert(event.text) if isinstance(event, events.Assistant) and event.text else None


class PlainLog:
    def __init__(self) -> None:
        self._progress: dict[str, int] = {}
        self._agent_step = ""
        self._is_asleep = self._is_answering = False
        self._calls: list[events.ToolUsed] = []  # until it is known whether she says their results

    def line(self, event: Event, time: float) -> str | None:
        if isinstance(event, events.State):
            self._is_answering = event.activity in ("thinking", "speaking")
        if isinstance(event, events.ToolUsed):
            self._calls.append(event)
        lines: list[events.Line] = []
        if isinstance(event, _AFTER_CALLS) or not self._is_answering:
            lines, self._calls = [*self._calls], []
        if isinstance(event, events.User | events.Assistant):
            lines.append(event)
        return "\n".join(filter(None, [*_lines(lines), self._other(event, time)])) or None

    def _other(self, event: Event, time: float) -> str | None:
        match event:
            case events.Loading():
                return self._loading(event)
            case events.Ready():
                return _ready(event)
            case events.State(asleep=asleep) if asleep != self._is_asleep:
                self._is_asleep = asleep
                return tr("plain.asleep") if asleep else tr("plain.awake")
            case events.Caption(text) if text:
                return f"  … {_prose(text)}"
            case events.Passages(_, sources):
                return "\n".join(map(_passage, sources))
            case events.Transcript():
                return _transcript(event)
            case events.Approval():
                return _approval(event)
            case events.ApprovalClosed(id, outcome):
                return tr(f"plain.approval_{outcome}", id=id)
            case events.Task(id, kind, label, state):
                names = {"kind": tr(f"plain.{kind}"), "state": tr(f"plain.task_{state}")}
                return tr("plain.task", id=id, label=exact(label), **names)
            case events.AgentWork(id, step=step) if step and step != self._agent_step:
                self._agent_step = step
                return f"  {id} ► {one_line(step)}"
            case events.AgentAnswer():
                return _agent_answer(event)
            case events.Timeline(step, detail):
                return f"  {time:8.3f} s  {tr(f'plain.step_{step}')} {exact(detail)}".rstrip()
            case events.Notice(level, text):
                return f"{tr(f'plain.{level}')}: {_prose(text)}"
            case events.Outside(action, source):
                return f"» {tr(f'outside.did_{action}', source=source)}"
            case events.Summary() if event.turns:
                return _summary(event)
        return None

    def tell_progress(self, event: Event) -> None:
        """On stderr, for a command whose stdout is a report."""
        if isinstance(event, events.Loading | events.Notice) and (line := self.line(event, 0)):
            print(line, file=sys.stderr, flush=True)

    def _loading(self, event: events.Loading) -> str | None:
        model = exact(event.model)
        if event.stage == "skipped":
            return tr("plain.skipped", model=model, cause=_prose(event.detail))
        if event.stage == "converting":
            return tr("plain.converting", model=model)
        if event.stage != "downloading":
            return None
        step = PROGRESS_STEPS * event.done_bytes // max(event.total_bytes, 1)
        if self._progress.get(model) == step:
            return None
        self._progress[model] = step
        done, total = event.done_bytes // 10**6, event.total_bytes // 10**6
        return tr("plain.downloading", model=model, done=done, total=total)


def _ready(event: events.Ready) -> str:
    models = ", ".join(map(exact, event.models.values()))
    lines = [tr("plain.running", engine=exact(event.engine), models=models)]
    if event.lacks:
        lacks = ", ".join(tr(f"plain.feature_{feature}") for feature in event.lacks)
        lines.append(tr("plain.lacks", features=lacks))
    return "\n".join([*lines, tr("plain.listening") if event.hears else tr("plain.reading")])


def _approval(event: events.Approval) -> str:
    arguments = _shown(event.arguments)
    asked = tr("plain.approval", id=event.id, tool=exact(event.tool), arguments=arguments)
    asked += f" {tr('plain.approval_always')}" if event.offers_always else ""
    return f"{asked} {tr('plain.approval_word', phrase=event.phrase)}" if event.word else asked


def _agent_answer(answer: events.AgentAnswer) -> str:
    calls = [
        f"{'✓' if call.status == 'completed' else '✗'} {call.title}\n{call.diff}".strip()
        for call in answer.calls
    ]
    return _prose("\n".join([f"{tr('plain.agent')} {answer.id}:", *calls, answer.text]).strip())


def _lines(lines: Sequence[events.Line]) -> Iterator[str]:
    for at, line in enumerate(lines):
        after = next((each for each in lines[at:] if not isinstance(each, events.ToolUsed)), None)
        yield _line(line, after if isinstance(after, events.Assistant) else None)


def _line(line: events.Line, reply: events.Assistant | None) -> str:
    if isinstance(line, events.User):
        return f"[{line.checkpoint}] {tr('plain.you')}: {_prose(line.text)}"
    if isinstance(line, events.Assistant):
        mark = f" {tr('plain.interrupted')}" if line.interrupted else ""
        cited = "".join(f"\n  └ {source.caption}" for source in line.sources)
        return f"[{line.checkpoint}] Sonia: {_prose(line.text)}{mark}{cited}"
    call = f"{exact(line.name)} {_shown(line.arguments)}"
    result = "" if reply and _is_told(line.result, reply) else f": {_prose(line.result)}"
    return f"[{line.checkpoint}] {'✓' if line.ok else '✗'} {call}{result}"


def _is_told(result: str, reply: events.Assistant) -> bool:
    """Whether she says all of it, or answers from a passage in it, which /source shows."""
    is_cited = any(source.quote and source.quote in result for source in reply.sources)
    return f" {result.strip()} " in f" {reply.text} " or (is_cited and not reply.interrupted)


def _passage(source: events.Source) -> str:
    before, quote, after = source.around_quote()
    text = legible(f"{before}»{quote}«{after}" if quote else after).strip()
    parts = [f"{tr('sources.source')} · {source.caption}", one_line(source.place), text]
    return _prose("\n".join(filter(None, parts)))


def _transcript(event: events.Transcript) -> str:
    heading = tr(f"plain.{event.reason}", count=len(event.lines))
    return "\n".join([heading, *_lines(event.lines[-10:])])


def _summary(event: events.Summary) -> str:
    totals = tr(
        "plain.summary", turns=event.turns, barge_ins=event.barge_ins, gaps=event.playback_gaps
    )
    if event.reply_ms_p50 is None:
        return totals
    return f"{totals} {tr('plain.median_reply', ms=round(event.reply_ms_p50))}"


def _prose(text: str) -> str:
    """Later lines are indented, so that none can pass for a line of the log's own."""
    return inert(text).replace("\n", "\n    ")


def _shown(arguments: object) -> str:
    return exact(json.dumps(arguments, ensure_ascii=False))
