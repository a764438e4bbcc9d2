"""The everyday abilities. Each module with a provider is listed in pyproject.toml."""
