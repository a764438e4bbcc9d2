"""The fixed words that wait to be put in the model's mouth."""

from sonia_tui.config.languages import Language
from sonia_tui.engines.audio.chime import play_chime
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.duplex.voicechat.mouth import Mouth
from sonia_tui.engines.duplex.voicechat.reply import Reply
from sonia_tui.engines.duplex.voicechat.timeline import FRAME_MS
from sonia_tui.engines.speaking.announcement_policy import (
    ONE_VOICE,
    Act,
    AnnouncementPolicy,
    Moment,
)
from sonia_tui.tools.contract import Announcement


class Scripts:
    """Its clock is the frames in which she speaks, or could."""

    def __init__(self, context: EngineContext, mouth: Mouth) -> None:
        self.announcements = AnnouncementPolicy(ONE_VOICE)
        self.outcome = ""
        self._context, self._mouth = context, mouth
        self._frames = 0

    def tell(self, outcome: str, language: Language = "en") -> None:
        self.outcome = f"{self.outcome} {outcome}".strip()

    def take(self) -> Reply | None:
        """Call it in each frame of a gap."""
        if self.outcome and not self._context.toolbox.approvals.is_waiting:
            outcome, self.outcome = self.outcome, ""
            return self._mouth.script(outcome)
        act, said = self._decide(Moment.GAP)
        if act is Act.CHIME:
            play_chime(self._context.player)
        return self._mouth.script(said[0].text, said[0]) if said else None

    def must_end(self, reply: Reply) -> bool:
        """Call it in each frame of the reply."""
        return self._decide(Moment.FIXED if reply.scripted else Moment.REPLY)[0] is Act.END_REPLY

    def _decide(self, moment: Moment) -> tuple[Act, list[Announcement]]:
        self._frames += 1
        is_asking = self._context.toolbox.approvals.is_waiting
        return self.announcements.decide(moment, is_asking, self._frames * FRAME_MS / 1000)
