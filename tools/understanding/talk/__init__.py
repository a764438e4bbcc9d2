"""Words that no ability takes: small talk, questions about the world, and what is unclear."""
