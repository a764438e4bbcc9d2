"""The front ends that print: plain text, JSON Lines and file mode."""
