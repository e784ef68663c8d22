"""The one error that roles see and raise."""


class RoleError(Exception):
    """A capability refused or failed. If a command raises it, the model is told its text. Of any other
    exception, the model gets only the type and the line.
    """
