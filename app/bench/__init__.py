"""Measures how quickly the cascade answers."""
