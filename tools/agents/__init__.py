"""The user's own coding agent, over the Agent Client Protocol."""
