"""From the user's words to a request. docs/understanding.md gives the steps."""
