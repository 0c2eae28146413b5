"""Web sessions: read, align, cluster, describe."""
