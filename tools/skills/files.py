"""Finds every SKILL.md under a folder, and names what it has to pass over."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from sonia_tui.config import limits
from sonia_tui.config.strings import tr

_NOT_SKILLS = ("node_modules", "__pycache__", "venv")


def skill_files(root: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    """The shallowest first. Links are followed, each folder once."""
    pending, seen = deque([root]), set[Path]()
    while pending:
        folder = pending.popleft()
        if len(seen) >= limits.SKILL_FOLDERS:
            warn(tr("skills.too_many", path=folder, count=limits.SKILL_FOLDERS))
            return
        try:
            paths = sorted(folder.iterdir())
            is_new = folder.resolve() not in seen
            seen.add(folder.resolve())
            pending += [path for path in paths if is_new and _may_hold_skills(path)]
        except OSError as error:
            warn(tr("skills.no_folder", path=folder, cause=error.strerror))
            continue
        for file in (path for path in paths if path.name.lower() == "skill.md"):
            if folder == root:
                warn(tr("skills.at_the_top", path=file))
            elif is_new or folder.parent == root:
                yield file


def _may_hold_skills(path: Path) -> bool:
    return not path.name.startswith(".") and path.name not in _NOT_SKILLS and path.is_dir()
