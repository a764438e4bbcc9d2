"""What the data folder still holds of a cleared conversation, and erasing that on request."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from sonia_tui.app.session.chat_format import is_blank
from sonia_tui.app.session.chat_store import USERS_OWN, ChatStore
from sonia_tui.app.session.export import exports_in
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.config.system.storage import drafts_of, erase, originals_of
from sonia_tui.engines.commands import Cleared
from sonia_tui.engines.events import Notice
from sonia_tui.tools.calling.approval.log import log_files
from sonia_tui.tools.provider.registry import Providers

_NAMED_FILES = 5


class Traces:
    """The user may want these, and no undo brings them back, so a plain clear only names them."""

    def __init__(self, folder: Path, store: ChatStore, providers: Providers) -> None:
        self._folder = folder
        self._chat = folder / "chat.json"
        self._store = store
        self._providers = providers

    def after(self, cleared: Cleared) -> list[Notice]:
        """Blocks on the disk."""
        notices = []
        if self._store.failed_to_clear():
            notices.append(Notice("error", tr("traces.not_cleared", path=self._chat)))
        try:
            notices += self._erase() if cleared.traces else []
            if left := self._found():
                text = tr("traces.remain", folder=self._folder, traces="; ".join(left))
                notices.append(Notice("warning", text))
            own = (self._folder / name for name in USERS_OWN)
            if copies := [copy for path in own for copy in originals_of(path)]:
                notices.append(Notice("warning", tr("traces.own", files=self._listed(copies))))
        except OSError as error:
            text = tr("storage.cannot_read", path=self._folder, cause=error.strerror)
            notices.append(Notice("error", text))
        return notices

    def _erase(self) -> list[Notice]:
        if not (found := self._found()):
            return []
        failures = []
        try:
            with self._store.alone_in_the_folder():
                for erasure in chain(*found.values()):
                    try:
                        erasure()
                    except SoniaError as error:
                        failures.append(Notice("error", str(error)))
        except SoniaError as error:
            return [Notice("error", str(error))]
        left = self._found()
        gone = [name for name in found if name not in left]
        told = [Notice("info", tr("traces.erased", traces="; ".join(gone)))] if gone else []
        return told + failures[:_NAMED_FILES]

    def _found(self) -> dict[str, list[Callable[[], None]]]:
        """What erases each trace, by its name."""
        earlier = [] if self._store.keeps_the_file else [self._chat, *drafts_of(self._chat)]
        kinds = {
            "earlier": [*filter(_holds_lines, earlier), *originals_of(self._chat)],
            "approvals": [*log_files(self._folder)],
            "exports": exports_in(self._folder),
        }
        found: dict[str, list[Callable[[], None]]] = {}
        for kind, paths in kinds.items():
            if files := [path for path in paths if path.is_file() and path.stat().st_size]:
                name = tr(f"traces.kind_{kind}", files=self._listed(files))
                found[name] = [partial(erase, file) for file in files]
        with suppress(SoniaError):  # a file that cannot be read stops the start, which says why
            for kept in self._providers.each(lambda provider: provider.traces()):
                for name, erasure in kept.items():
                    found.setdefault(name, []).append(erasure)
        return found

    def _listed(self, files: Sequence[Path]) -> str:
        named, more = files[:_NAMED_FILES], len(files[_NAMED_FILES:])
        names = [f.relative_to(self._folder) if self._folder in f.parents else f for f in named]
        return ", ".join([*map(str, names), *[tr("storage.more", count=more)] * bool(more)])


def _holds_lines(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not is_blank(file.read(200))
    except OSError:
        return True
