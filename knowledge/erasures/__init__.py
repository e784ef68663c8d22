"""What was erased or revoked, kept so that no restore brings it back."""
