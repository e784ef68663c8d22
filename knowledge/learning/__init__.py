"""What agents propose to learn, and what becomes of it."""
