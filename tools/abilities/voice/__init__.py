"""Her volume and speed."""
