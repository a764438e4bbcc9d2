"""Getting models onto this machine and choosing among them."""
