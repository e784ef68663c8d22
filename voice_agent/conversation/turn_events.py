"""What can happen in a spoken conversation. `turn_state.py` says what each event changes.

"The user" is whoever the agent talks to: its owner, or the other party of a call.
"""

from dataclasses import dataclass
from enum import Enum, auto

from livekit.agents.voice.events import AgentState

from knowledge.sessions import EndReason


class Activity(Enum):
    """Work that is under way."""

    # The greeting is still to come.
    STARTUP = auto()
    # The user has spoken, and the words are still to come.
    TRANSCRIPTION = auto()
    # The words have come, and the user may still add to them. `UserTurnEnded` finishes it.
    ENDPOINTING = auto()
    # A typed message is on its way to the model.
    TYPED_TURN = auto()
    # An entry on the keypad has been begun, or is being checked against the PINs.
    KEYPAD = auto()
    PIN_CHECK = auto()
    # A line that code composed, or a reply of the model's, is queued or being played.
    LINE = auto()
    REPLY = auto()
    # A tool is running, or its result has not been told yet.
    TOOL_CALL = auto()
    # A tool call that needs approval is waiting to be read back.
    READ_BACK = auto()
    # The user may have withdrawn consent, and it is being decided whether they did.
    WITHDRAWAL_CHECK = auto()
    # What the user added to a message is being worked in.
    AMENDMENT = auto()
    # The user is being handed on, is on hold for that, or talks with the person who took the call.
    TRANSFER = auto()


class PendingQuestion(Enum):
    CONSENT = auto()
    ERASURE = auto()
    CONFIRMATION = auto()
    APPROVAL = auto()


@dataclass(frozen=True)
class UserJoined:
    pass


@dataclass(frozen=True)
class UserLeft:
    pass


@dataclass(frozen=True)
class UserStartedSpeaking:
    pass


@dataclass(frozen=True)
class UserStoppedSpeaking:
    pass


@dataclass(frozen=True)
class UserTurnEnded:
    # Until then, by time.monotonic, they may only have paused.
    may_go_on_until: float


@dataclass(frozen=True)
class AgentStateChanged:
    state: AgentState


@dataclass(frozen=True)
class HoldingPhraseSaid:
    pass


@dataclass(frozen=True)
class HoldingEnded:
    """The answer has begun, or none is owed."""


@dataclass(frozen=True)
class ActivityStarted:
    activity: Activity


@dataclass(frozen=True)
class ActivityFinished:
    activity: Activity


@dataclass(frozen=True)
class ScriptStarted:
    """Code speaks and listens from here on, and the model does neither."""


@dataclass(frozen=True)
class ScriptEnded:
    pass


@dataclass(frozen=True)
class QuestionAsked:
    question: PendingQuestion


@dataclass(frozen=True)
class QuestionClosed:
    pass


@dataclass(frozen=True)
class AwaitingAnswer:
    """Whether the script has said its line and has heard nothing since."""

    awaiting: bool


@dataclass(frozen=True)
class Ended:
    reason: EndReason


@dataclass(frozen=True)
class Failed:
    problem: str


TurnEvent = (
    UserJoined
    | UserLeft
    | UserStartedSpeaking
    | UserStoppedSpeaking
    | UserTurnEnded
    | AgentStateChanged
    | HoldingPhraseSaid
    | HoldingEnded
    | ActivityStarted
    | ActivityFinished
    | ScriptStarted
    | ScriptEnded
    | QuestionAsked
    | QuestionClosed
    | AwaitingAnswer
    | Ended
    | Failed
)
