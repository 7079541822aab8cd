"""What users do with models: fit, validate, predict, search, compare and explore."""
