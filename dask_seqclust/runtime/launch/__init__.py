"""Starts, joins and watches the cluster that a config names."""
