import asyncio
import time
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.sessions import EndReason
from voice_agent.conversation import turn_events as events
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, ActivityFinished, ActivityStarted, PendingQuestion
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.conversation.turn_state import Floor, TurnState, advance

GREETED = (ActivityFinished(Activity.STARTUP), events.AgentStateChanged("listening"))


def after(*happened):
    """Event number n happens at second n."""
    return reduce(
        lambda state, one: advance(state, one[1], one[0]), enumerate((*GREETED, *happened), -1), TurnState()
    )


def test_the_floor_passes_from_the_user_to_the_agent_without_being_free_in_between():
    turn = [
        events.UserStartedSpeaking(),
        ActivityStarted(Activity.TRANSCRIPTION),
        events.UserStoppedSpeaking(),
        ActivityStarted(Activity.ENDPOINTING),
        ActivityFinished(Activity.TRANSCRIPTION),
        ActivityStarted(Activity.REPLY),
        events.UserTurnEnded(may_go_on_until=9),
        events.AgentStateChanged("speaking"),
        events.AgentStateChanged("listening"),
        ActivityFinished(Activity.REPLY),
    ]

    floors = [after(*turn[:count]).floor for count in range(len(turn) + 1)]

    assert floors == [Floor.FREE, *[Floor.USER] * 6, *[Floor.AGENT] * 3, Floor.FREE]
    assert (after(*turn).user.ended, after(*turn).user.heard_out) == (3, 7)


@pytest.mark.parametrize("question", PendingQuestion)
def test_no_news_comes_between_a_question_and_its_answer(question):
    asked = events.QuestionAsked(question)

    assert (after(asked).may_announce, after(asked, events.QuestionClosed()).may_announce) == (False, True)


def test_the_holding_phrase_is_not_the_reply():
    holding = events.HoldingPhraseSaid(), events.AgentStateChanged("speaking")
    held, answering = after(*holding), after(*holding, events.HoldingEnded())

    assert [(state.agent_speaks, state.owes_reply) for state in (held, answering)] == [
        (False, True),
        (True, False),
    ]


def test_a_script_that_waits_for_an_answer_is_idle_although_its_tool_is_running():
    script = ActivityStarted(Activity.REPLY), ActivityStarted(Activity.TOOL_CALL), events.ScriptStarted()
    waiting = *script, events.AwaitingAnswer(True)

    assert [after(*one).busy for one in (script, waiting, (*waiting, ActivityStarted(Activity.KEYPAD)))] == [
        True,
        False,
        True,
    ]


@given(st.lists(st.from_type(events.TurnEvent), max_size=8))
def test_nothing_changes_why_a_conversation_ended_or_brings_its_user_back(later):
    state = after(events.Ended(EndReason.HUNG_UP), events.UserLeft(), *later)

    assert (state.end_reason, state.may_speak) == (EndReason.HUNG_UP, False)


async def test_a_wait_for_a_steady_state_begins_again_at_each_break(clock):
    turns, began, loop = TurnMachine(), time.monotonic(), asyncio.get_running_loop()
    loop.call_later(2, turns.send, events.UserStartedSpeaking())
    loop.call_later(4, turns.send, events.UserStoppedSpeaking())

    await turns.until_steady(lambda state: not state.user.speaking, 3)

    assert round(time.monotonic() - began) == 7
    assert not await turns.until(lambda state: state.user.speaking, 60)


async def test_an_activity_lasts_until_its_last_task_is_over_and_only_an_essential_failure_ends_the_talk(
    clock,
):
    async def fail(seconds):
        await asyncio.sleep(seconds)
        raise ValueError("the caller's words")

    turns, began = TurnMachine(), time.monotonic()
    optional = Tasks(turns, essential=False)
    for seconds in (1, 5):
        optional.start(fail(seconds), Activity.PIN_CHECK)
    await turns.until(lambda state: not state.keying)
    assert (round(time.monotonic() - began), turns.state.end_reason) == (5, None)

    Tasks(turns, essential=True).start(fail(1))
    await turns.until(lambda state: state.end_reason)
    assert turns.state.problem == "The conversation failed (ValueError)."
