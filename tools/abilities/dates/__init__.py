"""Sums with days and times."""
