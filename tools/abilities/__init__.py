"""What she can do by herself, one folder for each ability."""
