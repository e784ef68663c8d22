"""The LiveKit worker, and the job that it runs for each room."""
