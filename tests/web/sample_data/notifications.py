"""Realistic data for Settings, Notifications and Cost."""

from knowledge import calls, costs, lines
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End, Usage
from policy.costs import Rates
from voice_agent.notifications.forms import Email, Ntfy
from voice_agent.runs import pricing
from voice_agent.runtime.addresses import vault
from voice_agent.services import destinations
from voice_agent.services.destinations import Choices


async def populate(console):
    """Returns a destination's id. Nothing listens where they lead."""
    given = (console.database, console.settings, console.agent.account_id)
    mail = Email(to="sam@example.com", server="127.0.0.1:9")
    added = await destinations.add(*given, mail, Choices(digest_at="18:00"), operator=True)
    await destinations.add(*given, Ntfy(topic="okafor-7f3k9q", server="http://127.0.0.1:9"), operator=True)
    number = f"+1206555{console.agent.account_id.int % 10_000:04}"
    async with console.scope() as scope:
        line = await lines.put(
            scope, console.agent.id, number, lines.Options(), vault(console.settings).seal("{}")
        )
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, "+12065550143")
        for entry in (
            ConfirmedMessage(text="The parcel is with your neighbour."),
            Usage(
                stage="llm", provider="openai", model="gpt-4.1", input_tokens=2_400_000, output_tokens=90_000
            ),
            Usage(stage="stt", provider="deepgram", model="nova-3", audio_seconds=95),
            End(reason="hung_up"),
        ):
            await entry.write(scope, session.id)
        await scope.connection.execute(
            "UPDATE deliveries SET attempts = 1, attempted_at = now(),"
            " status = CASE destination_id WHEN $1 THEN 'sent' ELSE 'failed' END,"
            " problem = CASE WHEN destination_id <> $1 THEN 'The server refuses the connection.' END",
            added.id,
        )
        await costs.set_cap(scope, 25)
        await costs.set_price(scope, costs.Price(name="carrier/inbound", rates=Rates(per_minute=0.0085)))
    await pricing.price_stale(console.database, console.settings)
    return added.id
