"""Realistic data for Agent and Settings."""

from knowledge import agents, credentials, documents, pronunciations, runs, secrets
from knowledge.authors import Author, Source
from knowledge.documents import Kind
from knowledge.fleet import ledger, lifecycle
from knowledge.learning import preferences, reflection
from knowledge.members import MemberRole
from knowledge.model_choices import ModelChoice, Stage
from policy.lifecycle import State
from policy.reflection import Interval
from tests.rig.console import HOSTILE
from tests.rig.fleet import EXAMPLES
from tests.web.sample_data import notifications
from voice_agent.fleet import folder_sync, folders
from voice_agent.runtime.addresses import vault
from voice_agent.services import members

_EDITS = (
    (Kind.SOUL, "get things done.", "run a busy household of four.", Source.OWNER, "Say what it is for"),
    (
        Kind.SOUL,
        "and brief.",
        "and brief.\nGive times on the 24-hour clock.",
        Source.REFLECTION,
        "Asked for twice",
    ),
    (Kind.NOTE, "", "## Shopping\n- Oat milk\n- Coffee beans", Source.OWNER, ""),
    (Kind.NOTE, "", "- Birthday candles for Mia", Source.AGENT, "You asked for them on the way home"),
    (Kind.NOTE, "", f"\n## From the plumber\n{HOSTILE}", Source.AGENT, HOSTILE),
    (Kind.UPKEEP, "", "One item a line. Remove what has been bought.", Source.OWNER, ""),
)
_PAGES = {
    "agent": ("overview", "models", "soul", "note", "fleet"),
    "settings": (
        "account",
        "members",
        "notifications",
        "cost",
        "keys",
        "pronunciations",
        "access",
        "system",
        "manual",
    ),
}


async def populate(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    agent, key = console.agent, f"groq-{console.agent.account_id.hex[:6]}"
    async with console.scope() as scope:
        await agents.change(scope, agent, description="Keeps the family's calendar, lists and messages.")
        for kind, old, new, source, reason in _EDITS:
            await documents.edit(
                scope, agent, kind, old, new, limit=4000, author=Author(source), reason=reason
            )
        await secrets.store(scope, vault(console.settings), key, "not-a-real-key")
        word = await pronunciations.put(scope, "Siobhan", "shivawn")
        await credentials.issue(scope, agent.account_id, credentials.Kind.TOKEN, "Home Assistant", 90 * 86400)
        await agents.choose_model(scope, agent, Stage.TTS, ModelChoice(provider="local"), fallback=True)
        await preferences.set_reflection(scope, agent.id, Interval.DAILY)
        _, session = await runs.claim(scope, (await reflection.start_now(scope, agent)).id)
        await runs.finish(scope, session.id, runs.Status.SUCCEEDED, "It added one line to its soul.", None)
        await scope.connection.execute(
            "UPDATE sessions SET status = 'ended', end_reason = 'done', ended_at = now() WHERE id = $1",
            session.id,
        )
        await ledger.append(scope, agent.id, None, "state", {"from": "resuming", "to": "active"})
        await folder_sync.apply(scope, console.settings, folders.read_all(EXAMPLES))
        await lifecycle.request(scope, await agents.add(scope, "Travel planner"), State.PAUSING)
    values = {"model_stage": "llm", "document_kind": "soul", "document_revision": 2, "key_name": key}
    values["pronunciation_id"] = word.id
    values["destination_id"] = await notifications.populate(console)
    async with console.scope() as scope:
        for name, role in (("Sam Okafor", MemberRole.OWNER), (HOSTILE, MemberRole.STAFF)):
            member = await members.add(scope, name, role, [])
        await members.invite(scope, agent.account_id, member, console.url, 7, None)
    values["member_id"] = member.id
    return values, [f"/{area}/{page}" for area, pages in _PAGES.items() for page in pages]
