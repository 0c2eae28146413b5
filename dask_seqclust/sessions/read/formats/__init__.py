"""The formats of input."""
