"""The algorithms that group sessions."""
