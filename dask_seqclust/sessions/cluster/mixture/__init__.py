"""Clusters as a mixture: each has its own chances of pages, and of steps between them."""
