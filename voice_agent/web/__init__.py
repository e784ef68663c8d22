"""The HTTP API, and the console that uses it."""
