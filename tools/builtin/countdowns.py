"""The scheduler, by the names under which it first kept timers."""

from sonia_tui.tools.schedule.entries import Clocks as Clocks
from sonia_tui.tools.schedule.entries import Timer as Timer
from sonia_tui.tools.schedule.scheduler import CLOCK_CHANGE_SECONDS as CLOCK_CHANGE_SECONDS
from sonia_tui.tools.schedule.scheduler import MISSED_AFTER_SECONDS as MISSED_AFTER_SECONDS
from sonia_tui.tools.schedule.scheduler import Scheduler

Countdowns = Scheduler
