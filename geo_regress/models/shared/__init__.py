"""Parts that every family of models uses."""
