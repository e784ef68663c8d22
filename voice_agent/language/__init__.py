"""Pure functions on what people say: numbers, times, claims, noise."""
