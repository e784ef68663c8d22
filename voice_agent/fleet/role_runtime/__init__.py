"""The process in which one agent's roles run. It starts on the standard library alone, and has no database."""
