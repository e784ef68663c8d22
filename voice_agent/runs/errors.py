"""How a run can end besides with its answer."""

from policy.errors import VoiceAgentError


class Skipped(VoiceAgentError):
    """It cannot be done now, through no fault. Its text becomes the run's `error`."""


class Unheard(VoiceAgentError):
    """Its task is done, and the call that was to tell of it did not get through."""

    def __init__(self, error: VoiceAgentError, output: str) -> None:
        super().__init__(str(error))
        self.output = output
