from types import SimpleNamespace

import pytest

from voice_agent.runtime.settings import Settings
from voice_agent.worker.phone import timers


@pytest.fixture
def run(monkeypatch):
    def run(each_second=lambda second, clock: None, local_model=False, **state):
        """The seconds at which a call is prompted, and at which and why it ends."""
        now, prompts = SimpleNamespace(second=0), []
        monkeypatch.setattr(timers, "time", SimpleNamespace(monotonic=lambda: now.second + 1))
        clock = timers.Timers(Settings(), lambda: prompts.append(now.second), local_model=local_model)
        while not (reason := clock.look(**{"agent_speaks": False, "busy": False} | state)):
            now.second += 1
            each_second(now.second, clock)
        return prompts, now.second, reason

    return run


def test_silence_gets_one_prompt_and_then_ends_the_call(run):
    assert run() == ([16], 31, "silence")


def test_c7_a_stalled_pipeline_or_steady_noise_ends_the_call_too(run):
    assert run(busy=True) == ([46], 91, "silence")
    assert run(busy=True, local_model=True) == ([151], 301, "silence")


def test_c10_a_lively_call_runs_to_its_length_and_a_held_one_to_the_limit_of_holding(run):
    assert run(lambda second, clock: clock.heard()) == ([], 1801, "time_limit")
    assert run(lambda second, clock: clock.hold()) == ([], 602, "hold_limit")
