"""Answering to a name: telling a call from other talk, and keeping the rest from the engine."""
