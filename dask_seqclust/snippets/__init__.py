"""Search results: read, cluster by query, score."""
