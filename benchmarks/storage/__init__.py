"""The targets of `make bench` that need no room."""
