"""Finds the secrets in what a tool gives back. Pure, and linear in the text."""
