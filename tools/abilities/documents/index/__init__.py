"""The index of the documents, and what keeps it up to date."""
