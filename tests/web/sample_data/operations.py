"""Realistic data for Operations."""

import json
import random
from datetime import UTC, datetime, timedelta

from knowledge import agents, approvals, calls, chats, delegation, lines, runs, schedules
from knowledge.journal.entries import End, ToolEvent, Usage
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.delegation import Caps
from policy.timing import Timing
from tests.rig.console import HOSTILE
from tests.rig.past import ago, said, talked

_NEWS = "Sum up this week's news on heat pump grants, and say whether ours is affected."


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    policy, agent = await console.tools.policy(Channel.OWNER_TEXT), console.agent
    async with console.scope() as scope:
        await _fortnight(scope, agent)
        schedule = await _schedules(scope, agent)
        child = await _tasks(scope, agent, policy, schedule)
        chat_id, approval_id = await _chat(scope, agent, policy)
    found = {"chat_id": chat_id, "run_id": child.id, "schedule_id": schedule.id, "approval_id": approval_id}
    pages = (
        *("overview", "chat", f"chat/{chat_id}", "runs", f"runs/{child.id}"),
        *("briefing", "schedules", f"schedules/{schedule.id}", "approvals"),
    )
    return found, [f"/operations/{page}" for page in pages]


def used(tokens):
    return Usage(
        stage="llm", provider="openai", model="gpt-4.1-mini", input_tokens=tokens, output_tokens=tokens // 7
    )


async def answered_call(scope, agent, began, ended, direction=calls.Direction.INBOUND):
    number = f"+1312555{agent.account_id.int % 10_000:04}"
    line = await lines.put(scope, agent.id, number, lines.Options(), b"")
    session, _ = await calls.begin(scope, line, direction, "+13125550142")
    await scope.connection.execute(
        "UPDATE sessions SET status = 'ended', end_reason = 'hung_up', started_at = $2, ended_at = $3 WHERE id = $1",
        *(session.id, began, ended),
    )
    await scope.connection.execute(
        "UPDATE calls SET answered_at = $2, wrapped_up = true WHERE session_id = $1", session.id, began
    )


async def _fortnight(scope, agent):
    between = random.Random(1).randint
    for back in (0, 1, 1, 2, 3, 3, 3, 5, 6, 6, 9, 13):
        at = ago(days=back, minutes=between(15, 40))
        turns = []
        for _ in range(2):
            heard = {"stt": between(120, 300), "end_of_turn": between(300, 560)}
            spoke = {"llm": between(250, 800), "tts": between(90, 260)}
            spoke["reply"] = heard["end_of_turn"] + sum(spoke.values())
            turns += [
                said("What is on today?", at=at, latency_ms=heard),
                said("The dentist, at ten.", "agent", at=at + timedelta(seconds=2), latency_ms=spoke),
            ]
        end = End(reason=EndReason.HUNG_UP, at=at + timedelta(minutes=2))
        await talked(scope, agent, *turns, used(between(90_000, 400_000)), end, at=at)
        direction = calls.Direction.OUTBOUND if between(0, 2) == 0 else calls.Direction.INBOUND
        await answered_call(scope, agent, at, at + timedelta(seconds=between(60, 700)), direction)


async def _schedules(scope, agent):
    now, zone = datetime.now(UTC), "Europe/Berlin"
    ring = calls.Planned(number="+13125550142", contact="Grandma Ruth")
    drafts = [
        schedules.Draft(name="Heat pump news", brief=_NEWS, timing=Timing(zone, cron="0 7 * * mon-fri")),
        schedules.Draft(
            brief="Your taxi comes at ten.", call=ring, timing=Timing(zone, now + timedelta(days=2))
        ),
        schedules.Draft(brief="Check whether the sofa has shipped.", timing=Timing(zone, now, 7200)),
    ]
    made = [await schedules.add(scope, agent.id, draft, now) for draft in drafts]
    await schedules.pause(scope, made[-1])
    return made[0]


async def _begun(scope, run, policy):
    _, session = await runs.claim(scope, run.id)
    await scope.connection.execute(
        "INSERT INTO policy_snapshots (session_id, channel, policy, prompt) VALUES ($1, $2, $3, '')",
        *(session.id, session.channel, policy),
    )
    for entry in (said(run.brief, typed=True), used(4200)):
        await entry.write(scope, session.id)
    return session.id


async def _ended(scope, session_id, output, *entries, status=runs.Status.SUCCEEDED, error=None):
    for entry in (*entries, *([said(output, "agent")] if output else []), End(reason=EndReason.HUNG_UP)):
        await entry.write(scope, session_id)
    await runs.finish(scope, session_id, status, output, error)
    # The clock stands still in a transaction.
    await scope.connection.execute(
        "UPDATE runs SET ended_at = started_at + length(brief) * interval '0.2 s' WHERE session_id = $1",
        session_id,
    )


def _called(tool, arguments, result):
    return ToolEvent(
        tool=tool, status="ok", reason="", arguments=json.dumps(arguments), result=result, duration_ms=412
    )


async def _tasks(scope, agent, policy, schedule):
    """Returns a subagent's run that has a parent, a sibling and a child."""

    async def delegated(session_id, brief):
        run = (await delegation.start(scope, session_id, helper.name, brief, Caps(3, 8, 16), 600)).run
        return run, await _begun(scope, run, policy)

    helper = await agents.add(scope, "News reader")
    reflection = await runs.create(scope, agent, runs.Kind.REFLECTION, "Reflect.", timeout_seconds=600)
    why = "There is no conversation with the owner to look back at."
    await _ended(scope, await _begun(scope, reflection, policy), "", status=runs.Status.SKIPPED, error=why)
    task = await runs.start(scope, agent, "Compare the three quotes for the roof.", 600)
    why = "The llm stage failed. The provider answered 429."
    await _ended(scope, await _begun(scope, task, policy), "", status=runs.Status.FAILED, error=why)

    root = await runs.create(
        scope, agent, runs.Kind.SCHEDULED, _NEWS, timeout_seconds=600, schedule_id=schedule.id
    )
    above = await _begun(scope, root, policy)
    child, reading = await delegated(above, "Find what changed in the federal heat pump grant.")
    _, below = await delegated(reading, "Check the deadline on the ministry's own page.")
    await _ended(scope, below, "31 March.")
    search = _called("web_search", {"query": "heat pump grant changes", "results": 5}, HOSTILE)
    await _ended(
        scope, reading, f"The grant falls from 35% to 30% on 1 April.\n\nOne page said: {HOSTILE}", search
    )
    await _ended(scope, (await delegated(above, "Look for changes to the city's top-up."))[1], "None.")
    await _ended(scope, above, "The grant falls to 30% in April. Yours was filed in time.")
    return child


async def _chat(scope, agent, policy):
    async def wrote(text):
        return await _begun(scope, await chats.send(scope, agent, chat_id, text, 600), policy)

    chat_id = await chats.begin(scope, agent)
    await _ended(scope, await wrote("What can I cook with leeks and feta?"), "A tart. It takes 40 minutes.")
    chat_id = await chats.begin(scope, agent)
    first = await wrote("When is the boiler due for its service?")
    earlier = await approvals.request(scope, first, "remember", '{"text": "The boiler is a Vaillant."}', 300)
    await approvals.decide(scope, earlier, False, approvals.Way.TYPED)
    looked = _called(
        "search_memories", {"query": "boiler service"}, "Serviced on 14 January by Miller & Sons."
    )
    await _ended(scope, first, "In January. Miller & Sons did the last one on the 14th.", looked)

    second, fact = (
        await wrote("Remember that they only come on Tuesdays."),
        "Miller & Sons only come on Tuesdays.",
    )
    arguments, question = (
        json.dumps({"text": fact, "kind": "fact"}),
        f"I will remember this: {fact} Shall I go ahead?",
    )
    for entry in (
        ToolEvent(tool="remember", status="held", reason="", arguments=arguments),
        said(question, "agent"),
    ):
        await entry.write(scope, second)
    await runs.ask(scope, second, question)
    return chat_id, await approvals.request(scope, second, "remember", arguments, 300)
