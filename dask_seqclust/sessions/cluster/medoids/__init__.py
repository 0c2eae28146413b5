"""Weighted k-medoids."""
