"""Sound devices, recordings, echo cancellation and playback."""
