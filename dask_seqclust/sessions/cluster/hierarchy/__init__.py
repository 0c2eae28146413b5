"""Agglomerative clustering: a tree over the distance matrix, cut into any number of clusters."""
