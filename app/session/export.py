"""The conversation as a Markdown file, without keys or anything that could act on a terminal."""

import json
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.safe_text import inert, legible, one_line
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.events import Assistant, Line, Source, ToolUsed, User
from sonia_tui.tools.blotting.secrets import without_secrets

_MARKUP = re.compile(r"[`*<\[\\~|]|&#?\w+;|(?<![^\W_])_|^(\s|[#>=+-]|\d+[.)])(?<!\n)", re.MULTILINE)


def export_conversation(lines: Sequence[Line], settings: Settings, destination: str = "") -> Path:
    """Write a new file: `destination`, or a dated one in that folder or in the data folder."""
    if not lines:
        raise SoniaError(tr("export.empty"))
    name = f"sonia-{datetime.now():%Y-%m-%d-%H%M%S}.md"
    try:
        path = Path(destination).expanduser() if destination else settings.data_dir / "exports"
        if not destination or destination.endswith("/") or path.is_dir():
            path /= name
        if path.exists():
            raise SoniaError(tr("export.exists", path=path))
    except (OSError, RuntimeError) as error:  # a name too long, or an unknown ~user
        raise SoniaError(tr("export.bad_path", path=destination, cause=error)) from error
    sections = [f"# {tr('export.title')}", *map(_section, lines)]
    write_private(path, shareable("\n\n".join(sections) + "\n", settings))
    return path.absolute()


def exports_in(data_dir: Path) -> list[Path]:
    """Known by their title, since the folder may hold the user's other files too."""
    titles = tuple(f"# {tr_in(each, 'export.title')}\n".encode() for each in LANGUAGES)
    found = []
    for path in sorted([*data_dir.glob("*.md"), *data_dir.glob("exports/**/*")]):
        if path.is_file() and not path.is_symlink():
            with suppress(OSError), path.open("rb") as file:
                found += [path] * file.read(max(map(len, titles))).startswith(titles)
    return found


def shareable(text: str, settings: Settings) -> str:
    """Text that may leave the program."""
    return inert(without_secrets(text, settings))


def _section(line: Line) -> str:
    match line:
        case User():
            return f"## {tr('tui.you')}\n\n{_as_text(line.text)}"
        case Assistant():
            mark = f"\n\n*({tr('tui.interrupted')})*" if line.interrupted else ""
            cited = "".join(f"\n\n{_citation(source)}" for source in line.sources)
            return f"## Sonia\n\n{_as_text(line.text)}{mark}{cited}"
        case ToolUsed():
            body = f"{json.dumps(dict(line.arguments), ensure_ascii=False)}\n{line.result}"
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
            name = re.sub(r"[^\w.-]", "?", line.name)  # a model may have made it up
            return f"### {'✓' if line.ok else '✗'} {name}\n\n{fence}\n{body}\n{fence}"


def _citation(source: Source) -> str:
    parts = (source.caption, one_line(source.place), legible(source.quote).strip())
    return "\n\n".join([f"*{tr('sources.source')}*", *map(_as_text, filter(None, parts))])


def _as_text(message: str) -> str:
    """Indented if any of it could be read as Markdown, which then shows it as it is."""
    return textwrap.indent(inert(message), "    ") if _MARKUP.search(message) else message
