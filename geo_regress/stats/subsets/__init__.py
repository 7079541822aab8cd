"""Fitting and judging many subsets of terms from one matrix of cross-products."""
