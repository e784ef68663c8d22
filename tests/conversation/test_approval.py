"""The owner's spoken answers to a read-back, on a floor that the test controls."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from livekit.agents import llm

from knowledge.approvals import Way
from policy.read_back import ReadBack
from tests.rig.waiting import eventually
from voice_agent.conversation.approval import ApprovalDialogue
from voice_agent.conversation.turn_events import Activity, AgentStateChanged
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.tools.pending_approvals import Reply

READ_BACK = ReadBack("I will remember this: Tea.", complete=True)


class Speaker:
    def __init__(self):
        self.lines = []

    def say(self, line):
        self.lines.append(line)
        return SimpleNamespace(chat_items=[llm.ChatMessage(role="assistant", content=[line])])


class Owner:
    def __init__(self):
        self.turns, self.speaker, self.idle = TurnMachine(), Speaker(), []
        self.turns.send(AgentStateChanged("listening"))
        call = SimpleNamespace(set_idle=self.idle.append, repeated=asyncio.Event())
        self._approval = ApprovalDialogue(self.turns, self.speaker)
        self.decision = asyncio.create_task(self._approval.ask(call, READ_BACK))

    def says(self, words, *, goes_on=False):
        """Whether the turn is kept from the model."""
        self.turns.mark(Activity.TRANSCRIPTION, goes_on)
        message = llm.ChatMessage(role="user", content=[words], metrics={"stopped_speaking_at": time.time()})
        return self._approval.hear(message, Way.SPOKEN)


@pytest.fixture
async def owner(clock):
    owner = Owner()
    await owner.turns.until(lambda state: state.question)
    yield owner
    owner.decision.cancel()


@pytest.mark.parametrize("words", ["Yes, perfect.", "Yes. How long will you keep it?"])
async def test_a_yes_approves_and_its_turn_reaches_the_model(owner, words):
    assert not owner.says(words)
    assert await owner.decision == Reply(True, Way.SPOKEN)


@pytest.mark.parametrize(("rest", "approved"), [("But not that one.", False), ("Thank you.", True)])
async def test_a_yes_is_read_with_the_rest_of_its_breath(owner, rest, approved):
    owner.says("Yes.", goes_on=True)
    assert not (await asyncio.wait([owner.decision], timeout=60))[0]
    owner.says(rest)

    assert await owner.decision == Reply(approved, Way.SPOKEN)


@pytest.mark.parametrize(
    "pieces", [["I'm really not sure."], ["Yes, and my number is 555."], ["Yes.", "Wait."]]
)
async def test_an_unclear_answer_is_asked_again_in_other_words(owner, pieces):
    assert [owner.says(piece) for piece in pieces][-1]
    await eventually(lambda: owner.speaker.lines == [READ_BACK.text, READ_BACK.again])
    assert owner.idle[-1]
    owner.says("Yes.")

    assert await owner.decision == Reply(True, Way.SPOKEN)


async def test_a_bare_question_goes_to_the_model_and_a_later_yes_is_to_something_else(owner):
    assert not owner.says("What would that do?")
    await eventually(lambda: not owner.turns.state.question)
    owner.says("Yes.")

    assert not (await asyncio.wait([owner.decision], timeout=60))[0]
