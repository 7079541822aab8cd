"""From a field's stored values to the numbers, categories or times that a model uses."""
