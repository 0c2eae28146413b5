"""Bokeh pages, made from result objects alone."""
