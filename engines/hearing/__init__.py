"""From microphone frames to the user's turns."""
