"""Tests of residuals for a pattern in space or time."""
