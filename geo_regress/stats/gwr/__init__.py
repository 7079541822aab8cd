"""Geographically weighted regression. Every array follows the order of `cloud.spatial_order`."""
