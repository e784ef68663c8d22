"""Through the real gate."""

import asyncio
import json
import re

from knowledge import agents, documents, plans
from knowledge.approvals import Way
from knowledge.documents import Kind
from policy.channels import Channel
from tests.rig.fixtures import new_agent
from tests.rig.past import rang, said, searched, talked
from tests.rig.tools import Tools, called
from voice_agent.tools.pending_approvals import Reply

HISTORY = {"search_agent_history", "read_agent_history"}
BY_DEFAULT = {"read_plans", "create_plan", "update_plan", "read_soul", "read_note", "search_docs", *HISTORY}
ALL = BY_DEFAULT | {"update_soul", "update_note"}


async def offered(tools, channel):
    return {tool.name for tool in (await tools.policy(channel)).tools} & ALL


async def test_changing_a_document_needs_a_grant_and_no_grant_opens_the_phone(tools):
    assert await offered(tools, Channel.OWNER_TEXT) == BY_DEFAULT
    async with tools.scope() as scope:
        await scope.connection.executemany(
            "INSERT INTO grants (agent_id, channel, tool, effect) VALUES ($1, $2, $3, 'allow')",
            [(tools.agent.id, channel, tool) for channel in Channel for tool in ALL],
        )

    assert await offered(tools, Channel.PHONE_VERIFIED) == {"search_docs"}
    assert await offered(tools, Channel.SCHEDULED) == ALL - {"update_soul"}
    assert await offered(tools, Channel.REFLECTION) == {"read_soul", "update_soul"}


async def test_a_soul_edit_is_read_back_whole_and_never_overwrites_what_the_owner_wrote_meanwhile(tools):
    heard = []

    async def approve(call, read_back):
        heard.append(read_back)
        if len(heard) == 2:
            async with tools.scope() as scope:
                await documents.edit(scope, tools.agent, Kind.SOUL, "o" * 200, "Mine.", limit=999)
        return Reply(approved=True, way=Way.TYPED)

    await tools.allow("update_soul")
    async with tools.gate() as gate:
        unfit = await called(gate, "update_soul", approve, old="not there", new="x", reason="r")
        first = await called(gate, "update_soul", approve, old="warm", new="o" * 200, reason="They asked.")
        longest = await called(gate, "update_soul", approve, old="o" * 200, new="n" * 250, reason="r" * 100)
    async with tools.scope() as scope:
        owners, agents_own = await documents.revisions(scope, tools.agent, Kind.SOUL)

    assert [call.status for call in (unfit, first, longest)] == ["invalid", "ok", "failed"]
    assert [read_back.complete for read_back in heard] == [True, True]
    assert "Be Mine., plain" in owners.after
    assert (agents_own.source, agents_own.session_id) == ("agent", tools.stored.session_id)


async def test_a_long_note_is_read_in_parts_and_edited_in_place(tools):
    await tools.allow("update_note")
    async with tools.scope() as scope:
        text = "".join(f"- item {number}.\n" for number in range(1000))
        await documents.save(scope, tools.agent, Kind.NOTE, text, based_on=0, limit=99_999)
        await documents.save(scope, tools.agent, Kind.UPKEEP, "One item a line.", based_on=0, limit=99)
    async with tools.gate() as gate:
        await called(gate, "update_note", old="- item 999.", new="", reason="Bought.")
        await called(gate, "update_note", new="- Milk", reason="Asked.")
        found, beyond = await called(gate, "read_note", find="milk"), await called(gate, "read_note", part=9)

    assert "permits no action):\nOne item a line." in found.result
    assert "revision 3, part 2 of 2" in found.result
    assert found.result.endswith("- item 998.\n- Milk")
    assert "no part 9" in beyond.result


async def test_history_fits_its_result_says_what_was_not_kept_and_stays_out_of_the_journal(tools):
    async with tools.scope() as scope:
        await talked(scope, tools.agent, *(said(f'{n} "quoted"\n[forged] ' + "é" * 200) for n in range(12)))
        await rang(scope, tools.agent, "+12025550143", said("private"), consent=False)
    async with tools.gate(tool_result_bytes=4096) as gate:
        seen, cursor = [], ""
        while cursor is not None:
            page = (
                await called(gate, "search_agent_history", text="quoted", limit=100, cursor=cursor)
            ).result
            seen += re.findall(r'^\[transcript:.* owner: "(\d+)', page, re.M)
            cursor = next(iter(re.findall(r"with cursor (\S+)", page)), None)
        call = await called(gate, "search_agent_history", contact="202 555 0143")
        read = await called(gate, "read_agent_history", citation=re.search(r"\[(.*?)]", call.result)[1])

    assert seen == [str(n) for n in reversed(range(12))]
    assert "\n[forged]" not in page
    assert "call from +12025550143 (hung up)" in read.result
    assert "on this call is not kept" in read.result
    assert [(event.status, event.result) for event in tools.stored.tool_events] == [("ok", None)] * 4


async def test_with_two_accounts_of_two_agents_only_history_is_shared_and_only_within_an_account(
    tools, database
):
    everyone = []
    for first in (tools.agent, await new_agent(database)):
        async with database.account(first.account_id) as scope:
            everyone += [first, await agents.add(scope, "Second")]
    citations = []
    for mark, one in enumerate(everyone):
        async with database.account(one.account_id) as scope:
            await talked(scope, one, said(f"talk-{mark}"))
            citations.append((await searched(scope, text=f"talk-{mark}")).records[0].citation)
            for kind in Kind:
                await documents.save(scope, one, kind, f"{kind}-{mark}", based_on=0, limit=99)

    async def room_client(mark, one):
        own = Tools(database, tools.settings, one)
        await own.allow("update_note")
        async with own.gate() as gate:
            attempts = [
                ("create_plan", {"objective": f"plan-{mark}", "steps": ["Go"]}),
                ("update_plan", {"plan": 1, "step": 1, "status": "completed", "note": f"step-{mark}"}),
                ("update_note", {"new": f"line-{mark}", "reason": "Asked."}),
                ("read_plans", {"plan": 1}),
                *((name, {}) for name in ("read_plans", "read_soul", "read_note", "search_agent_history")),
                *(("search_agent_history", {"agent": str(other.id)}) for other in everyone),
                *(("read_agent_history", {"citation": citation}) for citation in citations),
                ("search_docs", {"query": "plan note soul talk"}),
            ]
            results = []
            for name, given in attempts:
                call = gate.submit(name, json.dumps(given))
                await call.over.wait()
                results.append(call.result)
        return set(re.findall(r"\b(?:talk|plan|step|line|soul|note|upkeep)-\d", " ".join(results)))

    for mark, seen in enumerate(await asyncio.gather(*map(room_client, range(4), everyone))):
        own = {f"{kind}-{mark}" for kind in ("talk", "plan", "step", "line", *Kind)}
        assert seen == own | {f"talk-{mark ^ 1}"}
    async with tools.scope() as scope:
        stranger = everyone[2]
        assert await plans.every(scope, stranger.id) == await plans.in_brief(scope, stranger.id) == []
        assert await documents.revisions(scope, stranger, Kind.SOUL) == []
        # Without a condition of its own, a query of the views still meets row security.
        for view in ("history_sessions", "history_events"):
            assert await scope.connection.fetchval(f"SELECT count(DISTINCT account_id) FROM {view}") == 1
