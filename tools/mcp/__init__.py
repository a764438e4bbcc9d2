"""Tools from Model Context Protocol servers, and the checks on what they write."""
