"""Your day: calendars, joined with her own reminders and alarms."""
