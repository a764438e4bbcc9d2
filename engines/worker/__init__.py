"""The engine's thread, and all that must outlive an engine."""
