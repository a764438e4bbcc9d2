"""The offline encyclopedia."""
