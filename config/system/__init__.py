"""What the program needs of the machine."""
