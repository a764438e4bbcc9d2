"""Where her answers about the world come from."""
