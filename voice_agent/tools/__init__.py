"""What an agent can do besides talk, and the gate that every such act passes."""
