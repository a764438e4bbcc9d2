"""Stopping or snoozing a ring, in any wording."""

from sonia_tui.tools.provider.reader import Reader, Reading, reading
from sonia_tui.tools.reading.wording import Wording


class RingReader(Reader):
    has_names = False

    def read(self, intent: str, words: Wording) -> Reading:
        is_ringing = self.context.scheduler.ringing()
        if intent == "snooze_ring" and (is_ringing or words.has("snoozing")):
            return reading(intent, seconds=next(iter(words.lengths), None))
        if is_ringing:
            return reading(intent)
        is_for_an_alarm = intent == "stop_ring" and words.has("alarm")
        return reading("cancel_alarm", kind="alarm") if is_for_an_alarm else Reading(())
