"""Serving a request, and the checks on what a model says."""
