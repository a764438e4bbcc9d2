"""What she can do."""
