"""The user's skills: folders of instructions for a model."""
