"""Watches, and waiting for a process, a port or a file."""
