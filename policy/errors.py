"""The root error, and the kinds that callers tell apart."""


class VoiceAgentError(Exception):
    """A failure that a person can act on: its text names the cause and then the remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return " ".join(f"{self.cause} {self.remedy}".split())


class InvalidInputError(VoiceAgentError):
    """What was given (an argument, a file, a setting) cannot be used."""


class NotFoundError(VoiceAgentError):
    """The named thing does not exist in this account."""


class UnavailableError(VoiceAgentError):
    """A part that the product depends on is missing or does not answer."""


class RefusedError(VoiceAgentError):
    """The request was understood, and a rule or a limit forbids it."""
