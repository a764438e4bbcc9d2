"""The one scheduler, behind timers, alarms and reminders."""
