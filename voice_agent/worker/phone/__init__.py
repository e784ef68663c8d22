"""The job for a phone call, in or out."""
