"""The socket by which other programs reach the running app."""
