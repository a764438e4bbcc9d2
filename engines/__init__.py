"""Sound in, sound and events out."""
