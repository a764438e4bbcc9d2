"""Gives a toolbox a command, and tells whether it asked."""

from dataclasses import dataclass

import pytest

from sonia_tui.tools.contract import ToolResult
from sonia_tui.tools.shell.confinement import confinement
from tests.support.waiting import wait_until

needs_confinement = pytest.mark.skipif(not confinement().name, reason=confinement().lack)


@dataclass
class Attempt:
    question: str
    result: ToolResult

    @property
    def unasked(self):
        """Its output."""
        assert not self.question
        return self.result.text


def attempt(bench, command, turn=None, approve=False, tool="run_command", **arguments):
    def questions():
        return [each.text for each in bench.announcements[before:] if each.kind == "question"]

    before = len(bench.announcements)
    result = bench.begin(tool, turn, command=command, **arguments)
    wait_until(lambda: result.done() or questions())
    if questions():
        bench.toolbox.approvals.decide(approve, None)
    return Attempt("".join(questions()), result.result(30))
