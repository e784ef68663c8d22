"""A real client of a room, which plays the owner."""
