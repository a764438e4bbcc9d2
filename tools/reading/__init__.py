"""Reads numbers, dates and whole sentences out of what was said, in any language."""
