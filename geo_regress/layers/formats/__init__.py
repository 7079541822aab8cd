"""Each file format."""
