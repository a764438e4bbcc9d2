"""The tools that need no setting up."""
