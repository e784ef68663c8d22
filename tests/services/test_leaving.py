"""Taking an account's data away, and deleting it."""

import json

import pytest
from livekit import api

from knowledge import accounts, agents, jobs, lines, tables
from knowledge.journal.call_entries import UnconfirmedMessage
from knowledge.journal.recovery import recover
from knowledge.journal.spool import Spool
from policy.errors import InvalidInputError, RefusedError
from telephony import trunks
from tests.rig.fixtures import new_agent
from tests.rig.home import UsedHome
from tests.rig.tools import everything_stored
from tests.services.household import KEY, SPEECH, Household, rows_of
from voice_agent.conversation.sip_api import sip_api
from voice_agent.services import export
from voice_agent.services.account_deletion import delete_account
from voice_agent.services.export import export_account


@pytest.fixture
async def account(household):
    async with household.scope() as scope:
        return await accounts.current(scope)


@pytest.fixture
async def neighbour(household):
    agent = await new_agent(household.database)
    return await Household(household.database, household.home, agent).populated("+12025550101")


async def test_an_export_has_every_table_of_one_account_and_no_secret(
    household, account, neighbour, tmp_path
):
    await household.remember("![x](http://127.0.0.1/x)\n# Not a heading")
    async with household.scope() as scope:
        for name in ("../..", "assistant!"):
            await agents.add(scope, name)
        every = {table.name for table in await tables.every(scope)}

    done = await export.export_account(household.database, account, export.destination(tmp_path / "out"))

    files = {
        str(path.relative_to(done.path)): path.read_text(errors="replace")
        for path in done.path.rglob("*")
        if path.is_file()
    }
    assert every - set(done.rows) == {
        "installation",
        "erasures",
        "mcp_oauth",
        "dials",
        "line_states",
        "passages",
        "postings",
        "term_counts",
        *("document_indexes", "document_entries", "document_terms"),
    }
    data = {name: json.loads(files[f"data/{name}.json"]) for name in done.rows}
    assert [turn["text"] for turn in data["turns"]] == [SPEECH]
    assert set(data["secrets"][0]) == {"account_id", "name", "updated_at"}
    unwanted = (KEY, "gAAAA", "\\\\x", "whsec", "_hash", "fingerprint", str(neighbour.agent.account_id))
    assert [text for text in unwanted if text in "".join(files.values())] == []
    assert len([name for name in files if name.endswith("/soul.md")]) == 3
    assert "!\\[x\\](http://127.0.0.1/x)  \n  \\# Not a heading" in files["agents/assistant/memories.md"]
    assert files["agents/assistant/note.md"] == "Buy milk.\n"
    assert "1. Pack" in files["agents/assistant/plans.md"]
    assert (done.path / "skills/tea/a.bin").read_bytes() == b"\0\xff"
    [call] = [text for name, text in files.items() if "/conversations/" in name]
    assert all(part in call for part in ("# Call from Ann", "zwölf 十二", "Ring me back."))
    assert done.path.stat().st_mode & 0o777 == 0o700
    again = export.destination(done.path)
    assert (again.parent, again.exists()) == (done.path.parent, False)
    assert export.destination(tmp_path).parent == tmp_path
    with pytest.raises(InvalidInputError, match="not an empty folder"):
        export.destination(done.path / "README.md")


async def test_deleting_an_account_leaves_nothing_of_it_and_all_of_another(
    household, account, neighbour, tmp_path
):
    (far := tmp_path / "spool of another machine").mkdir()
    for one in (household, neighbour):
        async with one.scope() as scope:
            job = jobs.Job(kind="after_call", account_id=one.agent.account_id, agent_id=one.agent.id)
            await jobs.enqueue(scope, job)
    for folder in (household.settings.home.spool, far):
        Spool.create(folder, account.id, household.call).release()
    live = await household.called(ended=False)
    with pytest.raises(RefusedError, match="nothing was deleted"):
        await delete_account(household.database, household.settings, account)
    await household.sql("UPDATE sessions SET heartbeat_at = now() - interval '1 hour' WHERE id = $1", live)
    before = await rows_of(household.database)

    await delete_account(household.database, household.settings, account)
    await recover(household.database, far, 60)

    stored, after = await everything_stored(household.database), await rows_of(household.database)
    assert (str(account.id) in stored, f'account_id"":""{neighbour.agent.account_id}' in stored) == (
        False,
        True,
    )
    for name in before.keys() - {"erasures"}:
        assert after[name] == [row for row in before[name] if str(account.id) not in row]
    assert [*household.settings.home.spool.iterdir(), *far.iterdir()] == []


async def test_a_deleted_accounts_trunks_leave_livekit(household, account, livekit):
    settings = UsedHome(household.home.folder, **livekit).settings
    async with household.scope() as scope:
        options = lines.Options(trunk=lines.Trunk(allowed_addresses=["127.0.0.1"]))
        await lines.put(scope, household.agent.id, "+12025550177", options, household.vault.seal("{}"))
    async with sip_api(household.database, settings) as sip_client:
        assert len(await trunks.reconcile(sip_client, household.database)) == 2

        await delete_account(household.database, settings, account)

        left = await sip_client.livekit.sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest())
    assert [trunk for trunk in left.items if trunk.name.startswith(sip_client.dispatch_name)] == []


async def test_the_commands_keep_a_deleted_account_from_coming_back(household, account, elsewhere):
    home = household.home
    made = await home.json("backup")
    assert "--yes" in await home.fails("account", "delete", account.name)
    await home.json("account", "delete", account.name, "--yes")

    restored = await elsewhere.json("restore", made["path"], "--erasures", made["erasure_log"])

    assert (made["accounts"], made["key_included"]) == ([account.name], False)
    assert (restored["accounts"], restored["key"]) == ([], "missing")


async def test_an_export_shows_a_message_that_the_caller_did_not_confirm(household, tmp_path):
    async with household.scope() as scope:
        await UnconfirmedMessage(text="Half a message").write(scope, household.call)
        account = await accounts.current(scope)

    await export_account(household.database, account, tmp_path / "out")

    [page] = (tmp_path / "out").glob("agents/*/conversations/*.md")
    assert "**Unconfirmed message from " in page.read_text()
