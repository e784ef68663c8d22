"""Our agent and its peers in real rooms, timed at the client."""
