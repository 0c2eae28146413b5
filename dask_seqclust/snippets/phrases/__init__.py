"""The suffix net, and the clusters and labels that come from its phrases."""
