"""The parts of the guard against false claims."""
