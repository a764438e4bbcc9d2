"""What a command may do when nobody approved it, and how the system holds it to that."""
