"""Answers "What is it doing?" from what the agent has told, with no model."""

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.agents.runner import Job
from sonia_tui.tools.agents.saying import sayable


def status_of(job: Job, is_asking: bool, language: Language) -> str:
    if job.over.is_set():
        resting = tr_in(language, "agents.resting")
        return f"{resting} {job.said}" if job.said else tr_in(language, "agents.was_stopped")
    if not (shown := job.shown):
        return tr_in(language, "agents.waiting" if is_asking else "agents.working")
    parts = [tr_in(language, "agents.waiting")] if is_asking else []
    if step := sayable(shown.step):
        parts.append(tr_in(language, "agents.at_step", step=step))
    elif shown.step or shown.calls or shown.plan:
        parts.append(tr_in(language, "agents.at_shown"))
    else:
        parts.append(tr_in(language, "agents.writing" if shown.text else "agents.working"))
    if shown.plan:
        done = sum(each.status == "completed" for each in shown.plan)
        parts.append(tr_in(language, "agents.progress", done=done, total=len(shown.plan)))
    return " ".join(parts)
