"""Adding fields to a layer or a copy of it, and checking that no input is lost."""
