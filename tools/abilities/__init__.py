"""One folder for each ability. docs/extending.md explains their files."""
