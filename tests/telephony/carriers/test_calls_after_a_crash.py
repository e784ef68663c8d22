"""Telnyx keeps a call up after its stream has gone, and need not tell anyone."""

import pytest

from tests.rig.carriers.running_line import TARGET, RunningLine, serving, soon

pytestmark = pytest.mark.parametrize("name", ["telnyx"])


async def test_the_next_gateway_hangs_up_on_callers_who_were_left_alone_and_not_on_one_who_was_put_through(
    line,
):
    carrier = line.carrier
    through, ours = await line.talking()
    # So its leg still has the state of a call that we are on.
    carrier.failures["streaming_stop"] = [422]
    transfer = carrier.spawn(ours.call.transfer(TARGET, 20))
    (await carrier.rung()).answer()
    assert await transfer
    await soon(lambda: not carrier.failures["streaming_stop"])
    left = [(await line.talking())[0] for _ in range(3)]
    carrier.withheld |= {"call.answered", "streaming.started", "streaming.stopped", "streaming.failed"}

    async with serving(carrier) as server, RunningLine(carrier, server, line.stored) as restarted:
        await soon(lambda: all(phone.state == "ended" for phone in left))
        new, _ = await restarted.talking()
        listed = sum(path.endswith("active_calls") for _, path, _ in carrier.requests)
        restarted.connection._context.suspect.set()
        await soon(lambda: len(restarted.states) == 2)
        await soon(
            lambda: sum(path.endswith("active_calls") for _, path, _ in carrier.requests) >= listed + 2
        )
        await restarted.talking()

        assert (through.state, new.state) == ("up", "up")
