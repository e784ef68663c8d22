"""Chat models: one way to ask them, and the protocols that their servers speak."""
