"""Stopping and snoozing a ring."""
