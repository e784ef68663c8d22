"""Stand-ins for the providers that plugins talk to. Each refuses what its provider's documentation rules out."""
