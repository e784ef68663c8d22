import pytest

from knowledge import agents, calls, contacts, history, imported
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import Failure, ToolEvent
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from tests.rig.past import ago, rang, said, searched, talked


@pytest.fixture
async def scope(database, agent):
    async with database.account(agent.account_id) as scope:
        yield scope


async def texts(scope, **wanted):
    return [record.text for record in (await searched(scope, **{"category": "transcript"} | wanted)).records]


async def test_each_filter_narrows_the_history_of_all_the_accounts_agents(scope, agent):
    chef = await agents.add(scope, "Chef")
    await talked(scope, agent, said("Old appointment", at=ago(days=20)), at=ago(days=20))
    await talked(
        scope, agent, said("My dentist appointment"), ToolEvent(tool="web__find", status="ok", reason="")
    )
    await talked(
        scope, chef, said("ÄPFEL, 100% (ripe) 林檎です"), ToolEvent(tool="get_time", status="ok", reason="")
    )
    await rang(scope, agent, "+4930901820", said("It\u2019s about the roof"), consent=True)
    await contacts.create(scope, "Ann Müller", ["+4930901820"])
    await talked(scope, agent, said("From elsewhere"), imported_as="chat", speakers=["Joanna"])

    assert await texts(scope, text="Appointments?") == ["My dentist appointment"]
    assert await texts(scope, text="appointment", days=31) == ["My dentist appointment", "Old appointment"]
    assert await texts(scope, until=ago(days=19).date().isoformat()) == ["Old appointment"]
    assert await texts(scope, text='"appointment dentist"') == await texts(scope, text=".* \\ [ \0") == []
    for wanted in ({"text": "äpfel 100% (ripe"}, {"text": "林檎"}, {"agent": "chef"}):
        assert await texts(scope, **wanted) == ["ÄPFEL, 100% (ripe) 林檎です"]
    for wanted in (
        {"contact": "ann"},
        {"contact": "MÜLLER"},
        {"contact": "030 901820"},
        {"channel": "phone"},
    ):
        assert await texts(scope, **wanted) == ["It\u2019s about the roof"]
    assert await texts(scope, text='"it\'s about"') == ["It\u2019s about the roof"]
    assert (
        await texts(scope, contact="joanna") == await texts(scope, channel="imported") == ["From elsewhere"]
    )
    for tool in ("web/*", "web/find", "find"):
        assert [record.subject for record in (await searched(scope, tool=tool)).records] == ["tool web__find"]


async def test_words_are_found_with_or_without_their_accents(scope, agent):
    await talked(scope, agent, said("Reservé la HABITACIÓN"), said("Le cafe est ferme"))

    assert await texts(scope, text="¿habitaciones reserve?") == ["Reservé la HABITACIÓN"]
    assert await texts(scope, text='"café est fermé"') == ["Le cafe est ferme"]


async def test_a_speaker_is_found_in_a_window_that_lies_within_a_long_conversation(scope, agent):
    turns = [imported.Said("c", str(days), "Joanna", f"Day {days}", ago(days=days)) for days in (90, 50, 2)]
    await imported.add(scope, agent, turns)

    assert await texts(scope, contact="joanna") == ["Day 2"]
    assert await texts(scope, contact="joanna", until=ago(days=48).date().isoformat()) == ["Day 50"]


async def test_pages_neither_repeat_nor_skip_while_rows_come_and_go(scope, agent):
    same = ago(minutes=5)
    session = await talked(scope, agent, *(said(f"turn {n}", at=same, id=str(n)) for n in range(25)))
    seen, cursor = [], None
    while True:
        page = await searched(scope, text="turn", limit=10, cursor=cursor)
        seen += [record.text for record in page.records]
        await said("turn that came later").write(scope, session)
        await scope.connection.execute("DELETE FROM turns WHERE id = $1", page.records[-1].id)
        if page.cursor is None:
            break
        cursor = page.cursor

    assert sorted(seen) == sorted(f"turn {n}" for n in range(25))
    for wrong in (
        {"cursor": cursor, "text": "other"},
        {"cursor": cursor[:-3], "text": "turn"},
        {"cursor": "é"},
    ):
        with pytest.raises(InvalidInputError, match="cursor"):
            await searched(scope, **wrong)
    with pytest.raises(RefusedError, match="1 to 100"):
        await searched(scope, limit=101)


async def test_neither_excerpts_nor_matches_come_from_prompts_arguments_results_or_payloads(scope, agent):
    session = await talked(
        scope,
        agent,
        said("x " * 145 + "sk-proj-marmalade1234567890 is my key"),
        ToolEvent(tool="write", status="failed", reason="allowed", arguments="quince", result="quince"),
        Failure(stage="llm", message="401 at https://u:marmalade@host/v1 - {'messages': 'quince'}"),
    )
    await scope.connection.execute(
        "INSERT INTO policy_snapshots (session_id, channel, policy, prompt) VALUES ($1, 'owner_voice', '{}', 'quince')",
        session,
    )
    page, reading = await searched(scope), await history.read(scope, str(session), 10)

    assert [record.category for record in page.records] == ["error", "tool", "transcript", "session"]
    assert page.records[0].text == "401 at https://[hidden]@host/v1 -"
    assert [word for word in ("quince", "marma", "sk-proj") if word in f"{page}{reading}"] == []
    assert (await searched(scope, text="quince")).records == []


async def test_a_call_shows_its_outcome_always_and_its_words_only_while_consent_stands(scope, agent):
    def happened(word):
        return said(word), ToolEvent(tool="take_message", status="ok", reason="allowed", arguments=word)

    await rang(scope, agent, None, *happened("private"), ConfirmedMessage(text="Ring me back"), consent=False)
    agreed = await rang(scope, agent, "+12025550143", *happened("agreed"), consent=True)
    before = await searched(scope)
    [spoken] = (record for record in before.records if record.category == "transcript")
    await calls.erase(scope, session_id=agreed)
    after = await searched(scope)

    assert (spoken.subject, spoken.text) == ("caller +12025550143", "agreed")
    assert (before.calls_without_speech, after.calls_without_speech) == (1, 2)
    assert sorted((record.subject, record.status) for record in after.records) == [
        ("call from +12025550143", "hung_up"),
        ("call from a withheld number", "hung_up"),
        ("message from a withheld number", None),
        *[("tool take_message", "ok")] * 2,
    ]
    assert "private" not in str(before)
    with pytest.raises(NotFoundError, match="erased"):
        await history.read(scope, spoken.citation, 1)


async def test_a_citation_is_read_with_bounded_context_and_says_what_is_left_out(scope, agent):
    same = ago(minutes=5)
    turns = [said("word " * 200 + "needle" if n == 9 else f"turn {n}", at=same, id=str(n)) for n in range(20)]
    await talked(scope, agent, *turns)
    [found] = (await searched(scope, text="needle")).records
    reading = await history.read(scope, f"[{found.citation}]", 2)

    assert (found.truncated, len(found.text), found.text[-6:]) == (True, 300, "needle")
    assert [record.text for record in reading.records] == [turn.text for turn in turns[7:12]]
    assert (reading.earlier, reading.later, reading.session.category) == (7, 8, "session")
    with pytest.raises(RefusedError, match="0 to 20"):
        await history.read(scope, found.citation, 21)
    with pytest.raises(InvalidInputError, match="not a citation"):
        await history.read(scope, "yesterday", 2)
