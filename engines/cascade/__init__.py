"""The engine that chains a recogniser, a language model and a voice."""
