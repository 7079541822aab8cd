"""Parts that model folders build on: least squares, coefficients, errors, effects and fields."""
