import asyncio
import time

import pytest

from voice_agent.conversation.turn_events import (
    Activity,
    AgentStateChanged,
    ScriptEnded,
    ScriptStarted,
    UserStartedSpeaking,
)
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.runtime.settings import Settings
from voice_agent.worker.phone.timers import Timers


@pytest.fixture
def run(clock):
    async def run(each_second=lambda second, timers, turns: None, local_model=False, agent="listening"):
        """The seconds at which a call is prompted, and at which and why it ends."""
        began, prompts, turns = time.monotonic(), [], TurnMachine()
        turns.mark(Activity.STARTUP, False)
        turns.send(AgentStateChanged(agent))

        def second():
            return round(time.monotonic() - began)

        timers = Timers(Settings(), turns, lambda: prompts.append(second()), local_model=local_model)
        running = asyncio.create_task(timers.run_out())
        while not (await asyncio.wait([running], timeout=1))[0]:
            each_second(second(), timers, turns)
        return prompts, second(), running.result()

    return run


async def test_silence_gets_one_prompt_and_then_ends_the_call(run):
    assert await run() == ([15], 30, "silence")


async def test_silence_is_counted_from_the_end_of_the_agents_speech(run):
    def falls_silent(second, timers, turns):
        if second == 100:
            turns.send(AgentStateChanged("listening"))

    assert await run(falls_silent, agent="speaking") == ([115], 130, "silence")


async def test_c7_steady_noise_ends_the_call_too(run):
    assert await run(lambda second, timers, turns: turns.send(UserStartedSpeaking())) == ([45], 90, "silence")


async def test_c7_a_stalled_pipeline_ends_the_call_as_our_failure_and_the_caller_is_not_prompted(run):
    assert await run(agent="thinking") == ([], 90, "error")
    assert await run(agent="thinking", local_model=True) == ([], 300, "error")


@pytest.mark.parametrize(
    "work",
    [
        *(Activity.PIN_CHECK, Activity.TRANSCRIPTION, Activity.TOOL_CALL, Activity.REPLY, Activity.LINE),
        *(Activity.AMENDMENT, Activity.WITHDRAWAL_CHECK),
    ],
)
@pytest.mark.parametrize(("begins", "prompted"), [(5, 75), (20, 15)])
async def test_a_minute_of_our_own_work_is_not_the_callers_silence(run, work, begins, prompted):
    def works(second, timers, turns):
        turns.mark(work, begins <= second < begins + 60)

    assert await run(works) == ([prompted], 90, "silence")


async def test_a_script_that_waits_for_a_calendar_is_not_the_callers_silence(run):
    def looks_up(second, timers, turns):
        turns.send(ScriptStarted() if 5 <= second < 65 else ScriptEnded())

    assert await run(looks_up) == ([75], 90, "silence")


async def test_what_the_agent_says_after_the_prompt_is_not_the_callers_silence(run):
    def speaks(second, timers, turns):
        turns.send(AgentStateChanged("speaking" if 20 <= second < 120 else "listening"))

    assert await run(speaks) == ([15], 130, "silence")


async def test_a_tool_has_the_time_of_its_approval_and_its_deadlines_before_it_counts_as_stalled(run):
    assert await run(lambda second, timers, turns: turns.mark(Activity.TOOL_CALL, True)) == ([], 241, "error")


async def test_an_instant_between_two_stages_of_a_slow_reply_is_neither_silence_nor_progress(run):
    def between_stages(second, timers, turns):
        if second == 20:
            turns.send(AgentStateChanged("listening"))
            asyncio.get_running_loop().call_later(0.1, turns.send, AgentStateChanged("thinking"))

    assert await run(between_stages, agent="thinking") == ([], 90, "error")


async def test_c10_a_lively_call_runs_to_its_length_and_a_held_one_to_the_limit_of_holding(run):
    assert await run(lambda second, timers, turns: timers.heard()) == ([], 1800, "time_limit")
    assert await run(lambda second, timers, turns: timers.hold()) == ([], 601, "hold_limit")
