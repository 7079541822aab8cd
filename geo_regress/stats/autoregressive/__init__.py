"""Spatial lag and error models, by likelihood and by moments, on sparse weights."""
