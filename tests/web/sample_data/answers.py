"""Realistic data for the answers from documents."""

from knowledge import lines
from knowledge.recall.sources import CitedSource
from tests.rig.answers import PRICES, stored
from tests.rig.console import HOSTILE
from tests.rig.past import said
from tests.rig.phone import unused_number
from tests.web.sample_data.calls import STRANGER, called
from voice_agent.runtime import addresses
from voice_agent.services import questions

UNKNOWN = "I do not have that information. Would you like to leave a message?"


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    prices = await stored(console.database, console.agent, "Price list", PRICES)
    cited = CitedSource(document_id=prices.id, title=prices.title, topic="Cuts", place="page 1")
    entries = [said("How much is a haircut?"), said("A haircut is £28.", "agent", sources=[cited])]
    for question in ("Do you sell gift vouchers?", "Um, do you sell a gift voucher?", f"What is {HOSTILE}?"):
        entries += [said(question), said(UNKNOWN, "agent", unanswered=True)]
    async with console.scope() as scope:
        sealed = addresses.vault(console.settings).seal("{}")
        line = await lines.put(scope, console.agent.id, unused_number(), lines.Options(consent="ask"), sealed)
        session = await called(scope, line, STRANGER, 50, *entries)
        first, *_ = await questions.still_open(scope, console.agent)
    return {"question_id": first.id}, ["/knowledge/questions", f"/calls/conversations/{session.id}"]
