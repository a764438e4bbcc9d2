"""The small models of the understanding stage, and their fitting on this machine."""
