"""“Take dictation”: every turn is written down, in a note or on the clipboard."""
