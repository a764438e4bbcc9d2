"""Named lists."""
