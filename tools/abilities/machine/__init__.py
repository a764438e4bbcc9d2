"""This computer's state."""
