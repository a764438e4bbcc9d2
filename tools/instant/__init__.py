"""Everyday requests that a grammar answers, with no language model."""
