"""Where these names were first offered."""

from sonia_tui.engines._captions import CAPTION_EVERY_BLOCKS as CAPTION_EVERY_BLOCKS
from sonia_tui.engines._captions import MAX_WAITING_UTTERANCES as MAX_WAITING_UTTERANCES
from sonia_tui.engines._captions import SKIPPED_MARK as SKIPPED_MARK
from sonia_tui.engines._captions import Captions as Captions
from sonia_tui.engines._captions import TakeWords as TakeWords
