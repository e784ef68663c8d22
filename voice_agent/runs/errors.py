"""A run that cannot be done now, through no fault."""

from policy.errors import VoiceAgentError


class Skipped(VoiceAgentError):
    """Its text becomes the run's `error`."""
