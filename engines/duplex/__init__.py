"""The speech-to-speech engines on MLX."""
