"""An agent that learns, with a model that says whatever the test wants."""

import json
import re

from knowledge import memories, runs
from knowledge.erasures import conversations
from knowledge.journal.entries import End, ToolEvent
from knowledge.learning import consolidation, evidence, preferences, proposals, review, submission
from knowledge.learning.candidates import Candidate
from policy.improvements import Assessment
from tests.rig.past import rang, said, talked
from voice_agent.tools.builtin.improvements import bounds

SURE = {"score": 1.0, "conflicts": False, "sensitive": False, "unsafe": False}


def used(tool, status="ok", **more):
    return ToolEvent(tool=tool, status=status, reason="granted", **more)


def shown(request):
    """The citation and the text of each record in a request to the model."""
    material = "\n".join(message.get("content") or "" for message in request["messages"])
    return [
        (cited, json.loads(text)) for cited, text in re.findall(r'^\[(\S+)\] [\w ]+: (".*")$', material, re.M)
    ]


def proposing(*candidates):
    """A reply whose proposals, unless they say otherwise, cite all that the model was shown."""

    def reply(request):
        cited = [{"citation": citation} for citation, _ in shown(request)][:8]
        usual = {"kind": "memory", "confidence": 1.0, "evidence": cited}
        return json.dumps({"proposals": [usual | one for one in candidates]})

    return reply


class Learner:
    def __init__(self, work):
        self.work, self.agent, self.scope = work, work.agent, work.scope

    async def sql(self, statement, *arguments):
        async with self.scope() as scope:
            return await scope.connection.fetchval(statement, *arguments)

    async def heard(self, *entries, end="hung_up"):
        async with self.scope() as scope:
            entries = [said(one) if isinstance(one, str) else one for one in entries]
            return await talked(scope, self.agent, *entries, End(reason=end))

    async def rung(self, text):
        """A call with consent, which no runner asks the model to summarise."""
        async with self.scope() as scope:
            call = await rang(scope, self.agent, "+12025550143", said(text), consent=True)
            await scope.run("calls.wrap_up", call)
        return call

    async def records(self, *sessions):
        async with self.scope() as scope:
            found = await evidence.of_conversations(scope, sessions, 100)
        return [one for one in found if not one.citation.startswith("session:")]

    async def submit_in(self, scope, seen, **candidate):
        usual = {
            "kind": "memory",
            "confidence": 1.0,
            "evidence": [{"citation": one.citation} for one in seen],
        }
        origin = submission.Origin(self.agent, "test", seen[-1].session_id, seen)
        made = await submission.submit(
            scope, origin, Candidate(**usual | candidate), bounds(self.work.settings)
        )
        return made.proposal

    async def submit(self, *sessions, **candidate):
        seen = await self.records(*sessions)
        async with self.scope() as scope:
            return await self.submit_in(scope, seen, **candidate)

    async def assessed(self, proposal, **assessment):
        async with self.scope() as scope:
            held = await submission.held(scope, proposal.id)
            if held.status != "pending":
                return held
            return await submission.settle(scope, held, Assessment(**SURE | assessment), complete=True)

    async def learned(self, text, **candidate):
        """A memory that applied itself: the conversation, and the proposal."""
        await self.automatic()
        session = await self.heard(text)
        proposal = await self.assessed(await self.submit(session, text=text, **candidate))
        assert proposal.status == "applied", proposal.reasons
        return session, proposal

    async def automatic(self, on=True):
        async with self.scope() as scope:
            await preferences.set_automatic(scope, on)

    async def review(self, how, proposal, digest=None):
        async with self.scope() as scope:
            return await getattr(review, how)(scope, proposal.id, digest)

    async def now(self, proposal):
        async with self.scope() as scope:
            return await proposals.find(scope, proposal.id)

    async def proposals(self):
        async with self.scope() as scope:
            return (await proposals.page(scope, limit=1000)).proposals[::-1]

    async def memories(self, statuses=("active",)):
        async with self.scope() as scope:
            return [one.text for one in await memories.of_agent(scope, self.agent.id, statuses)]

    async def edit(self, memory_id, **changes):
        async with self.scope() as scope:
            return await memories.edit(scope, await memories.find(scope, self.agent.id, memory_id), **changes)

    async def delete(self, session):
        async with self.scope() as scope:
            await conversations.delete(scope, session)

    async def start(self, session, seconds=120, **how):
        async with self.scope() as scope:
            return await consolidation.start(scope, self.agent, session, seconds, **how)

    async def consolidated(self, session, **how):
        """With its assessments. A runner has to be working."""
        run = await self.work.over(await self.start(session, **how))
        for one in await self.work.runs(kind=runs.Kind.ASSESSMENT):
            await self.work.over(one)
        return run
