"""What a model under 3 billion parameters may say, and what is said in its place."""
