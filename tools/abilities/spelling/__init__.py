"""Spelling a word."""
