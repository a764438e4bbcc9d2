"""Settings, paths, limits, the model catalogue, prompts and translated strings."""
