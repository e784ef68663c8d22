import asyncio
import time

import pytest

from voice_agent.conversation.turn_events import Activity, AgentStateChanged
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


async def test_c7_a_stalled_pipeline_or_steady_noise_ends_the_call_too(run):
    assert await run(agent="thinking") == ([45], 90, "silence")
    assert await run(agent="thinking", local_model=True) == ([150], 300, "silence")


async def test_an_instant_between_two_stages_of_a_slow_reply_is_not_silence(run):
    def between_stages(second, timers, turns):
        if second == 20:
            turns.send(AgentStateChanged("listening"))
            asyncio.get_running_loop().call_later(0.1, turns.send, AgentStateChanged("thinking"))

    assert await run(between_stages, agent="thinking") == ([45], 90, "silence")


async def test_c10_a_lively_call_runs_to_its_length_and_a_held_one_to_the_limit_of_holding(run):
    assert await run(lambda second, timers, turns: timers.heard()) == ([], 1800, "time_limit")
    assert await run(lambda second, timers, turns: timers.hold()) == ([], 601, "hold_limit")
