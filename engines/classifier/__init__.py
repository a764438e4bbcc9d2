"""The small models that tell a sentence's intent, and their fitting on this machine."""
