"""Phone calls."""

from pathlib import Path
from typing import Annotated

import typer

from knowledge import calls
from knowledge.journal import transcripts
from knowledge.journal.recovery import recover
from knowledge.transfers import Transfer
from policy import costs, variables
from policy.consent import Mode
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, LimitOption, NoStart, command, group, one_of
from voice_agent.cli.output import minutes, moment, table
from voice_agent.cli.talk import OverClips, check_writable, live_printer

app = group()

Texts = list[str] | None
Id = Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")]


@command(app)
async def place(
    ctx: CommandContext,
    to: Annotated[str, typer.Argument(metavar="TO", help="A contact, or a number.")],
    objective: Annotated[str, typer.Option(help="What the call is for.")],
    fact: Annotated[Texts, typer.Option(help="Repeatable: what may be told to whoever answers.")] = None,
    field: Annotated[
        Texts,
        typer.Option(
            metavar="NAME:TYPE", help="Repeatable: yes_no, date, time, amount, number, text or a|b|c."
        ),
    ] = None,
    line: Annotated[
        str | None, typer.Option("--from", metavar="NUMBER", help="Else the agent's first line.")
    ] = None,
    consent: Annotated[str | None, typer.Option(help="off, ask or notice. Else the line's.")] = None,
    var: Annotated[
        Texts,
        typer.Option(
            metavar="NAME=VALUE",
            help="Repeatable: for each {{NAME}} in the objective, the facts and the persona.",
        ),
    ] = None,
    key: Annotated[str | None, typer.Option(help="Requests with the same key are one call.")] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Return at once. A worker must be running.")
    ] = False,
) -> None:
    """Have the agent ring someone, and print the result when the call is over.

    A field that was not confirmed is `unknown`, as is a range or a value that can be read in two ways. A text
    field is kept only with consent, so it is refused if consent is off.

    Identical requests are one call while the first is not over. A call that no worker takes within 20 seconds
    is closed. One whose process dies is not dialled again, since the telephone may already have rung.
    """
    from telephony import outbound
    from voice_agent.language.contact_words import vocabulary
    from voice_agent.services import calls as call_service

    mode = one_of(Mode, consent, "consent mode") if consent else None
    brief = outbound.brief(objective, fact or (), field or ())
    request = outbound.Request(to, brief, line, mode, key, variables.assigned(var or ()), vocabulary())
    async with ctx.opened() as (database, _, agent):
        placed = await call_service.place(database, ctx.settings, agent, request, wait=not no_wait)
    ctx.show(placed, table((), [("Session", placed.session_id), *call_rows(placed)]))
    if placed.status in ("failed", "refused"):
        raise UnavailableError(placed.problem or f"The call failed: {placed.end_reason}.")


@command(app)
async def simulate(
    ctx: CommandContext,
    caller: Annotated[
        str | None, typer.Option("--from", metavar="NUMBER", help="As a carrier sends it, or anonymous.")
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="NUMBER", help="One of your lines.")] = None,
    answer: Annotated[
        bool, typer.Option("--answer", help="Play the far end of the next call out on a local line.")
    ] = False,
    say: Annotated[
        Texts, typer.Option(metavar="TEXT", help="Speak this, synthesised: up to 2,000 characters.")
    ] = None,
    audio: Annotated[
        Texts, typer.Option(metavar="FILE", help="Play this WAV, MP3, Ogg, FLAC, M4A or WebM file.")
    ] = None,
    press: Annotated[Texts, typer.Option(metavar="DIGITS", help="Press these keys.")] = None,
    over: OverClips = None,
    far_end: Annotated[
        str, typer.Option(help="With --answer: answered, busy, declined, unanswered or unknown.")
    ] = "answered",
    ring: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="With --answer: ring this long first.")
    ] = 0.5,
    transfer: Annotated[
        Texts,
        typer.Option(
            help="What a transfer's target does: as --far-end, voicemail, or reply:TEXT. Repeat it for each "
            "person on a list, and the last holds for the rest. By default they take the call."
        ),
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="OUT.wav", help="Save the agent's audio.")] = None,
    no_start: NoStart = False,
) -> None:
    """Try a line with no carrier. Steps are played in order, each after the agent has finished; then it hangs up.

    It joins a real room as the SIP bridge would, with 8 kHz audio. With --answer it waits up to five minutes.
    Without consent, the turns in its JSON are what it played and heard itself.
    """
    from voice_agent.client import steps, transfer_target
    from voice_agent.client.telephone import FarEnd
    from voice_agent.devstack import stack
    from voice_agent.services import calls as call_service

    if (caller is not None or to is not None) if answer else (caller is None or to is None):
        raise InvalidInputError(
            "A simulated call is either made or answered.", "Give --from and --to, or --answer."
        )
    given = {
        "say": iter(say or ()),
        "audio": iter(audio or ()),
        "press": iter(press or ()),
        "over": iter(over or ()),
    }
    script = [steps.read(kind, next(given[kind]), ctx.settings) for kind in ctx.option_order if kind in given]
    if record is not None:
        check_writable(record)
    ends = one_of(FarEnd, far_end, "far end"), transfer_target.read(transfer or ())
    trial = call_service.Simulation(caller or "", to, script, *ends, ring, record, not no_start)
    async with stack.postgres_left_as_found(ctx.settings), ctx.opened() as (database, _, agent):
        tried = await call_service.simulate(database, ctx.settings, agent, trial, live_printer(ctx, "Agent"))
    rows = [("Session", tried.call.session_id), *call_rows(tried.call)]
    ctx.show(tried.conversation, f"\n{table((), rows)}")
    if tried.call.end_reason in ("error", "lost", "refused"):
        raise UnavailableError(tried.call.problem or "The agent's process ended in mid-call.")


@command(app, "list")
async def list_calls(
    ctx: CommandContext,
    number: Annotated[str | None, typer.Option(help="Only those with it.")] = None,
    limit: LimitOption = 50,
) -> None:
    """List calls, newest first."""
    from telephony import address_book
    from voice_agent.runs import pricing

    async with ctx.opened() as (database, account, agent):
        await recover(database, ctx.settings.home.spool, ctx.settings.lost_seconds)
        await pricing.price_stale(database, ctx.settings)
        async with database.account(account.id) as scope:
            number = number and (await address_book.whole_numbers(scope, [number]))[0]
            found = await calls.recent(
                scope, number=number, agent_id=agent.id if ctx.agent else None, limit=limit
            )
    rows = [
        (
            str(c.session_id)[:8],
            moment(c.started_at, account.time_zone),
            c.direction,
            minutes(c.seconds),
            c.status,
            _consent(c),
            costs.told(c.cost),
            c.party,
        )
        for c in found
    ]
    ctx.show(
        found,
        table(
            ("id", "started", "direction", "length", "status", "consent", "cost", "with"),
            rows,
            "No calls yet.",
        ),
    )


@command(app)
async def show(ctx: CommandContext, session: Id) -> None:
    """Show a call's objective, outcome and consent. `session show` adds the words, if they were kept."""
    from voice_agent.runs import pricing

    async with ctx.opened() as (database, account, _):
        await recover(database, ctx.settings.home.spool, ctx.settings.lost_seconds)
        await pricing.price_stale(database, ctx.settings)
        async with database.account(account.id) as scope:
            latest = await calls.recent(scope, limit=1) if session == transcripts.LATEST else []
            found = (
                latest[0]
                if latest
                else await calls.get(scope, (await transcripts.find(scope, session)).session_id)
            )
            shown = await transcripts.with_sources(scope, found)
    cited = [("Answered from", str(source)) for source in shown.sources]
    booked = [("Booking", one.in_a_line) for one in shown.bookings]
    ctx.show(shown, table((), [("Session", found.session_id), *call_rows(found), *booked, *cited]))


@command(app)
async def erase(
    ctx: CommandContext,
    session: Annotated[str | None, typer.Argument(metavar="[ID]", help="An id, or its start.")] = None,
    number: Annotated[str | None, typer.Option(help="Every call with this number.")] = None,
) -> None:
    """Erase the words, messages, results and bookings of calls, and what was read out of them.

    Who called, when, how it ended and the record of consent are kept. `person erase` removes the number too.
    """
    from telephony import address_book
    from voice_agent.calendars.upkeep import remove_erased

    if (session is None) == (number is None):
        raise InvalidInputError("Name what to erase.", "Give a call's ID, or --number.")
    async with ctx.opened() as (database, account, _):
        await recover(database, ctx.settings.home.spool, ctx.settings.lost_seconds)
        async with database.account(account.id) as scope:
            one = (
                await calls.get(scope, (await transcripts.find(scope, session)).session_id)
                if session
                else None
            )
            number = number and (await address_book.whole_numbers(scope, [number]))[0]
            count = await calls.erase(scope, session_id=one.session_id if one else None, number=number)
        remarks = await remove_erased(database, ctx.settings, account.id)
    if number:
        remarks.append(
            "Their number, the times and outcomes of their calls, their contact, and your own memories and notes "
            f"about them stay. `voice-agent person erase {number}` erases those too."
        )
    ctx.show({"erased": count}, "\n".join([f"Erased {count} call{'s' * (count != 1)}.", *remarks]))


def _tried(one: Transfer) -> str:
    outcome = (one.outcome or "ringing").replace("_", " ")
    return f"{one.contact or one.target}: {outcome}{f'. {one.problem}' if one.problem else ''}"


def _consent(call: calls.Call) -> str:
    """Nobody declined on a call that was busy, or that ended before an answer to the question."""
    consent = call.consent
    return "not given" if consent.status == "declined" and not consent.method else consent.status


def _cost(call: calls.Call) -> str:
    unknown = ", ".join(call.cost.unknown) if call.cost else ""
    return costs.told(call.cost) + (unknown and f" (no price for {unknown}: see `voice-agent cost price`)")


def call_rows(call: calls.Call) -> list[tuple[str, str]]:
    consent, way = call.consent, "from" if call.direction == "inbound" else "to"
    how = [str(part).replace("_", " ") for part in (consent.method, consent.withdrawal_method) if part]
    rows = [
        ("Call", f"{way} {call.party}{' (PIN accepted)' if call.verified else ''}, on {call.line_number}"),
        ("Objective", call.brief.objective if call.brief else ""),
        *(("Fact", fact) for fact in (call.brief.facts if call.brief else ())),
        ("Said", (call.brief and call.brief.wording) or ""),
        ("Status", f"{call.status} ({call.end_reason or 'not over'}), {minutes(call.seconds)}"),
        ("Problem", call.problem or ""),
        ("Consent", f"{consent.status} ({', then '.join(how)})" if how else _consent(call)),
        ("Answer", consent.answer or "" if consent.answer != consent.status else ""),
        ("Wording", consent.wording or ""),
        ("Tools", ", ".join(call.tools)),
        ("Cost", _cost(call)),
        *(("Listener" if one.way == "listener" else "Rung", _tried(one)) for one in call.transfers),
        *(("Result", f"{name}: {value}") for name, value in call.result.items()),
        *(("Message", text) for text in call.messages),
        *(("Intake", str(answer)) for answer in call.intake),
        *(("Not confirmed", str(one)) for one in (*call.unconfirmed_messages, *call.unconfirmed_intake)),
        ("Summary", call.summary or ""),
    ]
    return [row for row in rows if row[1]]
