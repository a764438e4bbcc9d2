"""Answering from sources: the library, its files and the one answerer."""
