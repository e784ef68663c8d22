"""What stands in for the outside world in a test session. It is in the session's row, which has it from the start."""

from pydantic import BaseModel

from knowledge.lines import Options


class StandIn(BaseModel, frozen=True):
    text: str = "Done."
    fails: bool = False


class Staging(BaseModel, frozen=True):
    # By the name under which the model calls the tool.
    stand_ins: dict[str, StandIn] = {}
    # Of a call. Its line exists here alone, so nobody else can ring it and there is nothing to clean up.
    line: Options | None = None
