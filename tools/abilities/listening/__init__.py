"""Sleep and the microphone."""
