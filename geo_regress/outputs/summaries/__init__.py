"""Each task's findings as text for a terminal, and as a record for JSON."""
