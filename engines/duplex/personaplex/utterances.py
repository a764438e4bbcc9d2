"""Where these names were first offered."""

from sonia_tui.engines._utterances import BLOCKS_PER_SECOND as BLOCKS_PER_SECOND
from sonia_tui.engines._utterances import END_BLOCKS as END_BLOCKS
from sonia_tui.engines._utterances import PRE_ROLL_BLOCKS as PRE_ROLL_BLOCKS
from sonia_tui.engines._utterances import SPEECH_PROBABILITY as SPEECH_PROBABILITY
from sonia_tui.engines._utterances import START_BLOCKS as START_BLOCKS
from sonia_tui.engines._utterances import Utterances as Utterances
