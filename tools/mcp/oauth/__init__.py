"""Signing in to a hosted server. Only `mcp login` opens a browser, and the app uses its tokens."""
