"""A worker that sends its traces to a collector."""

import signal

from policy.channels import Channel
from tests.rig.collector import Collector, attributes
from tests.rig.fixtures import registered
from tests.rig.home import UsedHome
from tests.rig.models import Calls
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.waiting import eventually


async def test_a_calls_trace_has_its_timings_and_outcomes_and_even_with_consent_no_word_or_number(
    tmp_path, database, livekit, desk_url
):
    home = UsedHome(tmp_path, DATABASE_URL=database.url, VOICE_AGENT_WORKER_PORT="0", **livekit)
    async with Collector() as collector, phone_of(home, consent="ask") as phone:
        await phone.tools.add("desk", desk_url)
        await phone.tools.allow("desk/*", [Channel.PHONE], approval=False)
        worker = home.start("worker", "--no-start", OTEL_EXPORTER_OTLP_ENDPOINT=collector.url)
        try:
            await eventually(lambda: registered(home), 120)
            await phone.call()
            await phone.say("Yes.")
            failing, invented = Calls("desk__fail", {"text": "quetzal"}), Calls("quetzal")
            await phone.say("The word is quetzal.", failing, invented, "You said quetzal.")
            stored = await phone.hang_up()
            [session] = await eventually(lambda: collector.spans("session"))
        finally:
            worker.send_signal(signal.SIGINT)
            await eventually(lambda: worker.poll() is not None)

    async with database.operator() as scope:
        room, identity = await scope.connection.fetchrow("SELECT room, participant FROM sessions")
    private = ["quetzal", "user-agent", ANN[2:], phone.line.number[2:], room, identity]
    tables, sent = await everything_stored(database), b"".join(collector.bodies)
    assert [word for word in private if word in tables] == private
    assert [word for word in private if word.encode() in sent] == []
    assert attributes(session) == {
        "session.id": str(stored.session_id),
        "voice_agent.channel": "phone",
        "voice_agent.end_reason": "hung_up",
    }
    assert {span.trace_id for span in collector.spans()} == {session.trace_id}
    assert [
        (found["voice_agent.tool"], found["voice_agent.status"])
        for found in map(attributes, collector.spans("tool"))
    ] == [("desk__fail", "failed"), ("", "denied")]
    timed = {name for span in collector.spans() for name in attributes(span)}
    assert timed >= {"lk.transcription_delay", "lk.response.ttft", "lk.response.ttfb"}
