"""Least squares: solving it, its covariances, and its figures of fit and influence."""
