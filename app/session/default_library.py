"""Fetches the default Wikipedia in the background, after Ready.

Only the command line makes one, and only for a conversation. So no subcommand, and no session
that other code starts, can reach Kiwix.
"""

import threading
from collections.abc import Callable

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.places import WIKIPEDIA, in_use
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Event, Loading, Notice, Ready
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.knowledge.kiwix.store import Book, default_book

FIRST_RETRY_SECONDS = 60.0
LONGEST_RETRY_SECONDS = 3600.0


class DefaultLibrary:
    def __init__(self, settings: Callable[[], Settings], emit: Emit) -> None:
        self._settings, self._emit = settings, emit
        self._is_ready = self._has_said_offline = False
        self._wanted: tuple[Book, str] | None = None
        self._ending = Cancellation()
        self._changing = threading.Lock()
        self._fetching = threading.Lock()  # one that was called off ends before the next begins

    def see(self, event: Event, _time: float) -> None:
        if isinstance(event, Ready):
            self._is_ready = True
            self.follow_settings()

    def follow_settings(self) -> None:
        """Returns at once. Its thread ends with the process, and the next run resumes."""
        with self._changing:
            settings = self._settings()
            is_wanted = self._is_ready and WIKIPEDIA in in_use("library", settings.library)
            wanted = (default_book(settings), settings.kiwix_url) if is_wanted else None
            if wanted == self._wanted:
                return
            self._ending.cancel()
            self._wanted, self._ending = wanted, Cancellation()
            if wanted:
                work = (settings, self._ending)
                threading.Thread(target=self._run, args=work, name="library", daemon=True).start()

    def _run(self, settings: Settings, ending: Cancellation) -> None:
        wait = FIRST_RETRY_SECONDS
        with self._fetching:
            while not ending.cancelled and not default_book(settings).is_there:
                if not self._is_worth_another_try(settings, ending):
                    return
                ending.wait(wait)
                wait = min(2 * wait, LONGEST_RETRY_SECONDS)

    def _is_worth_another_try(self, settings: Settings, ending: Cancellation) -> bool:
        from sonia_tui.tools.knowledge.kiwix.catalogue import Unavailable
        from sonia_tui.tools.knowledge.kiwix.download import CalledOff, Download

        book, is_shown = default_book(settings), False

        def report(done: int, size: int) -> None:
            nonlocal is_shown
            is_shown = True
            self._emit(Loading("library", book.name, "downloading", done, size))

        try:
            Download(settings, book, report, ending).run()
            self._emit(Notice("info", tr("shelf.arrived")))
        except CalledOff:
            pass
        except Unavailable:
            if not self._has_said_offline and not ending.cancelled:
                self._has_said_offline = True
                self._emit(Notice("info", tr("shelf.offline")))
            return True
        except SoniaError as error:
            self._emit(Notice("warning", str(error)))
        finally:
            if is_shown:
                self._emit(Loading("library", book.name, "ready" if book.is_there else "stopped"))
        return False
