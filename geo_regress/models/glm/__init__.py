"""Models of counts and of yes/no values."""
