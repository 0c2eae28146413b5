"""The `snippets` commands."""
