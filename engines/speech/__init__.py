"""Recognisers, voices, and the text that passes between them and the model."""
