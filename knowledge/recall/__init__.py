"""Finding memories and earlier turns, by keywords and by meaning."""
