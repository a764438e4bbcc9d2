"""Questions about this computer, in any wording."""

from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.wording import Wording


class MachineReader(Reader):
    has_names = False

    def read(self, intent: str, words: Wording) -> Reading:
        return reading("get_machine_status", part=intent)
