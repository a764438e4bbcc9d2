"""Decides what a shell command could do, without running it."""
