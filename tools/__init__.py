"""What the assistant can do, and the rules for when it may."""
