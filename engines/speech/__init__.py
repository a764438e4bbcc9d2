"""Recognisers, voices, and the spoken form of written text."""
