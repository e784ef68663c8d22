"""Which model serves each stage of a conversation, and the local model server."""
