"""From text to the speaker: replies and announcements."""
