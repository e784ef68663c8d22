"""Who has the floor, which question is pending and what is being said, and how each event changes that.

It does no I/O and reads no clock. Times are by time.monotonic.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import assert_never

from livekit.agents.voice.events import AgentState

from knowledge.sessions import EndReason
from voice_agent.conversation import turn_events as events
from voice_agent.conversation.turn_events import Activity, PendingQuestion, TurnEvent


class Floor(Enum):
    USER = auto()
    AGENT = auto()
    FREE = auto()


@dataclass(frozen=True)
class User:
    present: bool = True
    speaking: bool = False
    # Of their latest stretch of speech.
    began: float = 0.0
    ended: float = 0.0
    # When the last of their speech had been made out.
    heard_out: float = 0.0
    # A reply that is ready sooner waits until then. If they go on meanwhile, it is never heard.
    may_go_on_until: float = 0.0


@dataclass(frozen=True)
class TurnState:
    user: User = User()
    agent: AgentState = "initializing"
    # Whether the holding phrase is all that has been heard of the agent's present speech.
    holding: bool = False
    under_way: frozenset[Activity] = frozenset({Activity.STARTUP})
    # Whether code leads the dialogue, and whether it is then the user's turn.
    scripted: bool = False
    awaiting_answer: bool = False
    question: PendingQuestion | None = None
    end_reason: EndReason | None = None
    # Why the conversation cannot go on.
    problem: str | None = None

    @property
    def floor(self) -> Floor:
        if self.hearing or self.keying:
            return Floor.USER
        if self.agent != "listening" or self.under_way & {Activity.LINE, Activity.REPLY}:
            return Floor.AGENT
        return Floor.FREE

    @property
    def words_pending(self) -> bool:
        return bool(self.under_way & {Activity.TRANSCRIPTION, Activity.ENDPOINTING, Activity.TYPED_TURN})

    @property
    def hearing(self) -> bool:
        """Whether the user is speaking, or their words are still being made out."""
        return self.user.speaking or self.words_pending

    @property
    def keying(self) -> bool:
        return bool(self.under_way & {Activity.KEYPAD, Activity.PIN_CHECK})

    @property
    def making_out(self) -> bool:
        """Whether the user is done, and their words or keys are still with the recogniser or the check of PINs."""
        return not self.user.speaking and bool(self.under_way & {Activity.TRANSCRIPTION, Activity.PIN_CHECK})

    @property
    def keeps_user_waiting(self) -> bool:
        """Whether it is quiet because of our own work, and not because the user says nothing."""
        users_turn = self.user.speaking or Activity.KEYPAD in self.under_way
        return self.busy and not (users_turn or self.agent_speaks or Activity.TRANSFER in self.under_way)

    @property
    def agent_speaks(self) -> bool:
        """More than the holding phrase."""
        return self.agent == "speaking" and not self.holding

    @property
    def may_speak(self) -> bool:
        """Whether the agent can begin to speak unasked, and be heard."""
        return self.user.present and self.floor is Floor.FREE

    @property
    def may_announce(self) -> bool:
        """Not between a question and its answer: a yes to the news would count as that answer."""
        return self.may_speak and self.question is None and not self.under_way

    @property
    def owes_reply(self) -> bool:
        """Whether the user is done, and has heard no more than the holding phrase since."""
        replying = self.agent == "thinking" or self.holding or self.words_pending
        return replying and not (self.scripted or self.user.speaking)

    @property
    def busy(self) -> bool:
        """False while nothing will happen until the user speaks."""
        if self.scripted:
            return not self.awaiting_answer or self.floor is Floor.USER or Activity.LINE in self.under_way
        return self.floor is not Floor.FREE or bool(self.under_way)


def advance(state: TurnState, event: TurnEvent, now: float) -> TurnState:
    after = _applied(state, event, now)
    if state.hearing and not after.hearing:
        return replace(after, user=replace(after.user, heard_out=now))
    return after


def _applied(state: TurnState, event: TurnEvent, now: float) -> TurnState:
    user = state.user
    match event:
        case events.UserJoined():
            return state if state.end_reason else replace(state, user=replace(user, present=True))
        case events.UserLeft():
            return replace(state, user=replace(user, present=False))
        case events.UserStartedSpeaking():
            return replace(state, user=replace(user, speaking=True, began=now))
        case events.UserStoppedSpeaking():
            return replace(state, user=replace(user, speaking=False, ended=now))
        case events.UserTurnEnded(until):
            rest = state.under_way - {Activity.ENDPOINTING}
            return replace(state, user=replace(user, may_go_on_until=until), under_way=rest)
        case events.AgentStateChanged(agent):
            return replace(state, agent=agent, holding=state.holding and state.agent != "speaking")
        case events.HoldingPhraseSaid():
            return replace(state, holding=True)
        case events.HoldingEnded():
            return replace(state, holding=False)
        case events.ActivityStarted(activity):
            return replace(state, under_way=state.under_way | {activity})
        case events.ActivityFinished(activity):
            return replace(state, under_way=state.under_way - {activity})
        case events.ScriptStarted():
            return replace(state, scripted=True)
        case events.ScriptEnded():
            return replace(state, scripted=False, awaiting_answer=False)
        case events.QuestionAsked(question):
            return replace(state, question=question)
        case events.QuestionClosed():
            return replace(state, question=None)
        case events.AwaitingAnswer(awaiting):
            return replace(state, awaiting_answer=awaiting)
        case events.Ended(reason):
            return replace(state, end_reason=state.end_reason or reason)
        case events.Failed(problem):
            reason = state.end_reason or EndReason.ERROR
            return replace(state, end_reason=reason, problem=state.problem or problem)
        case _:
            assert_never(event)
