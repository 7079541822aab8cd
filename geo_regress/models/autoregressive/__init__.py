"""Models in which neighbours affect each other: lag, error, Durbin, SLX and SARAR."""
