"""What fails any browser test by itself is the same in each browser."""

import pytest

from tests.rig.browsers import browser_context, faults_in
from tests.rig.waiting import eventually

ELSEWHERE = "http://127.0.0.1:9/"
REFUSED_STREAM = "() => new Promise((failed) => (new EventSource('/api/events').onerror = () => failed()))"


@pytest.mark.slow
@pytest.mark.browser
async def test_what_a_script_throws_or_loads_from_elsewhere_is_a_fault_and_a_refused_stream_is_none(console):
    async with browser_context(console.url) as context:
        faults = await faults_in(context)
        page = await context.new_page()
        await page.goto("/")
        await page.evaluate(REFUSED_STREAM)
        await page.screenshot()
        await page.evaluate("() => void setTimeout(() => { throw new Error('thrown'); })")
        await page.evaluate("() => void Promise.reject(new Error('rejected'))")
        await page.evaluate("(address) => void (new Image().src = address)", ELSEWHERE)
        await eventually(lambda: len(faults) >= 3)
    assert sorted(fault.partition(": ")[2] for fault in faults) == [
        "Error: rejected",
        "Error: thrown",
        f"refused {ELSEWHERE}",
    ]
