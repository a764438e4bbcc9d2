"""All that is known of a command line before it runs: its class, its walls, what it shows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sonia_tui.config.settings import Settings
from sonia_tui.tools.blotting.files import own_secrets
from sonia_tui.tools.shell.confinement import confinement
from sonia_tui.tools.shell.content import git_shows_content, shows_unnamed
from sonia_tui.tools.shell.elsewhere import model_is_elsewhere
from sonia_tui.tools.shell.policy.classify import Findings, Risk, classify
from sonia_tui.tools.shell.policy.repository import has_changed
from sonia_tui.tools.shell.programs import programs_that, works_confined
from sonia_tui.tools.shell.walls import Walls, walls_around


@dataclass(frozen=True)
class Clearance:
    risk: Risk
    findings: Findings
    walls: Walls | None = None  # for a read that the system can confine

    @property
    def is_loose(self) -> bool:
        """A read that cannot be confined, by a program that could run another."""
        programs = {call.argv[0] for call in self.findings.calls}
        is_held = self.walls or programs <= programs_that("run_nothing")
        return self.risk is Risk.READ_ONLY and not is_held

    def discloses(self, said: Sequence[str], settings: Settings) -> bool:
        """Whether a file that the user did not name may reach a model on another machine."""
        if self.risk is Risk.SKILL_SCRIPT:
            return False
        shows = any(shows_unnamed(call, said) for call in self.findings.calls)
        return shows and model_is_elsewhere(settings)


def cleared(command: str, settings: Settings, skill_folders: Sequence[Path] = ()) -> Clearance:
    cwd, findings = Path.cwd(), Findings()
    own = own_secrets(settings.mcp_config)
    risk = classify(command, cwd, skill_folders, own, findings)
    if risk is not Risk.READ_ONLY:
        return Clearance(risk, findings)
    calls, repositories = findings.calls, findings.repositories.values()
    if not (all(works_confined(call.argv) for call in calls) and confinement().name):
        return Clearance(risk, findings)
    named = [call.cwd / word for call in calls for word in (".", *call.argv[1:])]
    # Git takes a tracked file that it cannot read for a changed one.
    needed = [file for each in repositories for file in (*each.tracked, *each.settings)]
    walls = walls_around([cwd, *filter(os.path.isdir, named)], own, needed)
    if any(call.argv[:2] == ["git", "diff"] and git_shows_content(call.argv) for call in calls):
        tracked = {file for each in repositories for file in each.tracked}
        if any(has_changed(file) for file in walls.readable if str(file) in tracked):
            return Clearance(Risk.SENSITIVE, findings)
    return Clearance(risk, findings, walls)
