"""Realistic data for Calls."""

from datetime import timedelta
from types import SimpleNamespace
from uuid import uuid4

from knowledge import call_lists, calls, contacts, inbox, lines, sessions, transfers
from knowledge.journal.call_entries import ConfirmedMessage, ConsentGiven, Progress
from knowledge.journal.caller_entries import IntakeGiven, Remembered
from knowledge.journal.entries import End, Failure, ToolEvent, Usage
from policy.channels import Channel
from policy.intake import IntakeAnswer, declared
from telephony import outbound
from tests.rig.console import HOSTILE
from tests.rig.past import ago, said, talked
from voice_agent.runs import pricing
from voice_agent.runtime import addresses

MAYA, LUIGI, STRANGER, SELLER = "+12025550143", "+12025550172", "+13125550188", "+14155550119"
WORDING = "May I keep a written record of this call? Say yes or press 1."
PLUMBER = "The plumber can come on Tuesday at nine."
REFUSED_WORDS = "It is about the blood test."


def number_of(console, place):
    """A number is a line of one account only."""
    return f"+1{(202, 312, 415, 617)[place]}555{console.agent.account_id.int % 10_000:04}"


def tool(name, arguments, result):
    return ToolEvent(
        tool=name, status="ok", reason="granted", arguments=arguments, result=result, duration_ms=140
    )


def answered(text, reply=780):
    return said(text, "agent", latency_ms={"llm": reply - 370, "tts": 130, "reply": reply})


async def called(scope, line, number, hours_ago, *entries, consent=True, brief=None, end="hung_up"):
    """The entries are seven seconds apart, and stored as the recorder would store them."""
    direction = calls.Direction.OUTBOUND if brief else calls.Direction.INBOUND
    session, _ = await calls.begin(scope, line, direction, number, brief=brief)
    began = ago(hours=hours_ago)
    await scope.connection.execute(
        "UPDATE sessions SET started_at = $2, status = 'active' WHERE id = $1", session.id, began
    )
    answer = ConsentGiven(status="granted" if consent else "declined", wording=WORDING, method="spoken")
    opening = (Progress(answered_at=began), answer) if entries else ()
    for place, entry in enumerate((*opening, *entries, End(reason=end))):
        if hasattr(entry, "at"):
            entry = entry.model_copy(update={"at": began + timedelta(seconds=7 * place)})
        if kept := entry if consent else entry.without_speech():
            await kept.write(scope, session.id)
    return session


async def household(console):
    vault, agent = addresses.vault(console.settings), console.agent
    options = lines.Options(
        consent="ask",
        persona="You answer for the Okafor household. Take messages, and never say whether anyone is at home.",
        owner_name="Sam Okafor",
        transfers={"Sam's mobile": "+12025550111"},
        transfer_lists={"Sam": ("console", "+12025550111")},
        retention_days=90,
        intake={"fields": [declared(one) for one in ("name", "birth_date", "urgency:today|this week")]},
        returning={"enabled": True},
        urgency={"usual_words": True, "words": ["chest pain"], "kinds": ["failed_transfer"]},
    )
    hooked = lines.Credentials(webhook_url="https://hooks.example.invalid/calls", webhook_secret="whsec_AAAA")
    policy = await console.tools.policy(Channel.PHONE)
    async with console.scope() as scope:
        line = await lines.put(
            scope, agent.id, number_of(console, 0), options, vault.seal(hooked.model_dump_json())
        )
        trunk = lines.Trunk(allowed_addresses=("192.0.2.0/24",))
        studio = lines.Options(consent="notice", greeting="Okafor Pottery, the AI assistant.", trunk=trunk)
        await lines.put(scope, agent.id, number_of(console, 1), studio, vault.seal("{}"))
        known = {}
        for name, number in (
            ("Maya Lindqvist", MAYA),
            ("Luigi's Trattoria", LUIGI),
            ("Solar panel sales", SELLER),
        ):
            # Another area's data may have the number already.
            if not await contacts.with_number(scope, number):
                await contacts.create(scope, name, [number])
            known[number] = await contacts.with_number(scope, number)
        await contacts.set_pin(scope, known[MAYA], "482913")
        await contacts.change(scope, known[SELLER], blocked=True)

        cited = said(PLUMBER, latency_ms={"stt": 210})
        kept = await called(
            *(scope, line, MAYA, 2),
            answered("Thank you. How can I help?"),
            cited,
            Failure(stage="tts", message="The voice did not answer in time.", recovered=True),
            answered("Shall I pass that on to Sam?", 1240),
            said(f"Yes please. {HOSTILE}", latency_ms={"stt": 190}),
            tool("take_message", '{"text": "The plumber comes Tuesday."}', "Stored."),
            ConfirmedMessage(text="The plumber comes on Tuesday at nine. Please leave the side gate open."),
            answered("I have passed it on. Goodbye.", 690),
            Usage(stage="llm", provider="openai", model="gpt-4.1-mini", input_tokens=4210, output_tokens=96),
            Usage(stage="stt", provider="local", model="whisper-base", audio_seconds=31.4),
        )
        await scope.run("calls.set_summary", kept.id, "Maya rang to say that the plumber comes on Tuesday.")
        await sessions.store_snapshot(scope, kept, policy, options.persona)
        withheld = await called(
            *(scope, line, STRANGER, 5),
            said(REFUSED_WORDS),
            tool("take_message", f'{{"text": "{REFUSED_WORDS}"}}', "Stored."),
            ConfirmedMessage(text="Please ring Dr Patel's office before Friday."),
            consent=False,
        )
        fields = ["booked:yes_no", "seating:inside|outside", "deposit:number"]
        brief = outbound.brief("Book a table for Friday at seven.", ["Four people, under Okafor."], fields)
        placed = await called(
            *(scope, line, LUIGI, 26),
            answered("I would like a table for four on Friday at seven."),
            said("We have one on the terrace."),
            Progress(result={"booked": True, "seating": "outside"}),
            brief=brief,
            end="agent_ended",
        )
        await called(scope, line, LUIGI, 27, brief=brief, end="busy")
        await called(scope, line, SELLER, 50, end="blocked")
        await transfers.add(
            scope, kept.id, transfers.Way.PHONE, SELLER, "Sam", "Solar panel sales is blocked."
        )
        rung = await transfers.add(scope, kept.id, transfers.Way.CONSOLE, transfers.CONSOLE, "Sam")
        began = ago(hours=8)
        own = await talked(
            *(scope, agent),
            said("When is the plumber coming?", at=began + timedelta(seconds=3)),
            said("Maya is finding out, and will ring.", "agent", at=began + timedelta(seconds=6)),
            End(reason="hung_up", at=began + timedelta(seconds=41)),
            at=began,
        )
    return SimpleNamespace(
        line=line,
        contact=known[MAYA],
        kept=kept.id,
        cited=cited.id,
        withheld=withheld.id,
        placed=placed.id,
        own=own,
        rung=rung.id,
    )


async def call_list(scope, made):
    """Paused, so that nothing rings."""
    brief = (await calls.get(scope, made.placed)).brief
    terms = call_lists.Terms(
        agent_id=made.line.agent_id,
        line=made.line.number,
        brief=brief,
        consent=None,
        most_tries=3,
        retry_minutes=30,
    )
    people = [
        call_lists.Person(number=LUIGI, variables={"day": "Friday"}),
        call_lists.Person(number=STRANGER, name=HOSTILE[:80], variables={"day": "Saturday"}),
    ]
    list_id = await call_lists.add(scope, terms, people, call_lists.ListState.PAUSED)
    first, _ = await call_lists.entries(scope, list_id)
    await call_lists.change_entry(
        scope, first, state="done", tries=2, session_id=made.placed, outcome="completed"
    )
    return list_id


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    made = await household(console)
    await pricing.price_stale(console.database, console.settings)
    answers = [
        IntakeAnswer(name="name", kind="name", value="Maya Lindqvist"),
        IntakeAnswer(name="birth_date", kind="birth_date", value="1980-05-03"),
        IntakeAnswer(name="urgency", kind="choice", value=None),
    ]
    agreed = Remembered(
        caller_id=uuid4(), name="Maya", greet_by_name=True, wording="May I remember you?", method="spoken"
    )
    async with console.scope() as scope:
        for entry in (IntakeGiven(answers=answers, confirmed=True), agreed):
            await entry.write(scope, made.kept)
        [item] = await inbox.of_calls(scope, [made.kept])
        listed = await call_list(scope, made)
        await inbox.record(scope, item.id, inbox.Action.NOTE, "Sam", HOSTILE)
        note = (await inbox.history(scope, item.id))[-1]
    conversations = (f"{made.kept}#{made.cited}", made.withheld, made.placed)
    return {
        "session_id": made.kept,
        "item_id": item.id,
        "note_id": note.id,
        "line_id": made.line.id,
        "caller_id": agreed.caller_id,
        "contact_id": made.contact.id,
        "transfer_id": made.rung,
        "list_id": listed,
    }, [
        "/inbox",
        f"/inbox/{item.id}",
        "/calls",
        "/calls/lists",
        f"/calls/lists/{listed}",
        *(f"/calls/conversations/{one}" for one in conversations),
        *(
            f"/calls/{tab}"
            for tab in (
                "search?text=plumber",
                "contacts",
                "lines",
                "screening",
                "intake",
                "urgency",
                "returning",
                "you",
            )
        ),
    ]
