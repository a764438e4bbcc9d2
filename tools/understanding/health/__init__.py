"""The health rule: such turns get fixed words that say where to turn, and never a model's."""
