"""NVIDIA PersonaPlex 7B on MLX: one model that listens and speaks at once."""
