import asyncio
import contextlib
from datetime import date
from functools import partial

import pytest

from knowledge import agents, contacts, imported, jobs, memories
from knowledge.model_choices import Stage
from knowledge.recall import cues, vectors
from knowledge.recall.search import Reach
from policy.channels import Audience, Channel
from tests.rig.fixtures import new_agent
from tests.rig.recall import LONG_AGO, edit, recalled, remember, talked
from tests.rig.waiting import eventually
from voice_agent.conversation.recall import Recall
from voice_agent.models.embedder import Served
from voice_agent.models.keys import Keys
from voice_agent.runs import embeddings
from voice_agent.runs.embeddings import embed_memories
from voice_agent.services.models import choose


@pytest.fixture
async def agent(database, models):
    return await new_agent(database, models)


async def test_a_channel_recalls_its_own_audiences_of_its_own_agent(database, agent):
    for audience in Audience:
        await remember(database, agent, f"Door code for {audience}", audience=audience)
    async with database.account(agent.account_id) as scope:
        sibling = await agents.add(scope, "Sibling")

    async def audiences_on(channel):
        return {text.split()[-1] for text in await recalled(database, agent, "the door's codes?", channel)}

    assert await audiences_on(Channel.OWNER_VOICE) == {"owner", "verified", "anyone"}
    assert await audiences_on(Channel.PHONE_VERIFIED) == {"verified", "anyone"}
    assert await audiences_on(Channel.PHONE) == {"anyone"}
    assert await recalled(database, sibling, "door code") == []


@pytest.mark.parametrize(
    "question", ["", "the a of", "dentist' & !(", "a\\b:* <-> \0", "http://x.y/?a=1&b='2'"]
)
async def test_any_words_are_a_valid_question(database, agent, question):
    await remember(database, agent, "My dentist is Dr Patel.")

    assert bool(await recalled(database, agent, question)) == ("dentist" in question)


async def test_the_runner_embeds_memories_after_a_failure_and_again_for_a_new_model(
    database, agent, models, home
):
    settings = home.settings
    models.synonyms = {"teeth": "dentist"}
    models.failing = {"embeddings": 503}
    await remember(database, agent, "My dentist is Dr Patel.")

    def by(model):
        return Served(models.choice(model), Keys(settings, {}))

    assert await recalled(database, agent, "Who is my dentist?", embedder=by("scripted"))
    models.keys.clear()
    stop = asyncio.Event()
    handlers = {jobs.Kind.EMBED_MEMORIES: partial(embed_memories, database, settings)}
    working = asyncio.create_task(jobs.work(database.url, handlers, stop))
    await eventually(lambda: models.keys)
    models.failing = {}
    await eventually(lambda: recalled(database, agent, "My teeth", embedder=by("scripted")))
    assert await recalled(database, agent, "My teeth", embedder=by("newer")) == []

    await choose(database, settings, agent, Stage.EMBEDDINGS, models.choice("newer"), fallback=False)
    await eventually(lambda: recalled(database, agent, "My teeth", embedder=by("newer")))
    assert await recalled(database, agent, "My garden", embedder=by("newer")) == []
    stop.set()
    await working


async def test_a_verified_memory_that_names_contacts_reaches_them_alone_also_once_they_are_gone(
    database, agent
):
    async with database.account(agent.account_id) as scope:
        ann, bob = [await contacts.create(scope, name, []) for name in ("Ann", "Bob")]
    await remember(
        database, agent, "Gate code for Ann", audience="verified", contacts=[ann], category="rules"
    )

    async def reaches(contact_id):
        found = await recalled(database, agent, "gate code", Channel.PHONE_VERIFIED, contact_id=contact_id)
        async with database.account(agent.account_id) as scope:
            assert await memories.maxims(scope, agent, Channel.PHONE_VERIFIED, contact_id) == found
        return bool(found)

    assert [await reaches(contact_id) for contact_id in (ann, bob, None)] == [True, False, False]
    async with database.account(agent.account_id) as scope:
        await contacts.remove(scope, await contacts.find(scope, "Ann"))
    assert not await reaches(bob)


async def test_turns_are_recalled_by_their_own_agent_on_the_owners_channels_alone(database, agent):
    await talked(database, agent, "a", "user: Which boat did I charter?", "assistant: The Kestrel.")
    async with database.account(agent.account_id) as scope:
        sibling = await agents.add(scope, "Sibling")

    assert set(await recalled(database, agent, "the boat")) == {"Which boat did I charter?", "The Kestrel."}
    assert await recalled(database, sibling, "the boat") == []
    for channel in (Channel.PHONE, Channel.PHONE_VERIFIED, Channel.SCHEDULED, Channel.SUBAGENT):
        assert await recalled(database, agent, "the boat", channel) == []


async def test_a_named_speaker_and_a_named_day_come_first_and_a_memory_is_not_crowded_out(database, agent):
    for day in range(12):
        lines = (f"Ann: I cooked soup number {day}.", f"Bob Ray: I cooked stew number {day}.")
        await talked(database, agent, f"day{day}", *lines, days_later=20 * day)
    await remember(database, agent, "Nothing is ever cooked with nuts.")

    found = await recalled(database, agent, "What did Bob cook on 24 March 2019?")

    assert (found[0], len(found)) == ("I cooked stew number 1.", 10)
    assert "Nothing is ever cooked with nuts." in found


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("on 8th of May, 2023", [(date(2023, 5, 8), date(2023, 5, 9))]),
        ("in December 2022", [(date(2022, 12, 1), date(2023, 1, 1))]),
        ("yesterday", [(date(2026, 1, 6), date(2026, 1, 7))]),
        ("last week", [(date(2025, 12, 29), date(2026, 1, 5))]),
        ("last Wednesday", [(date(2025, 12, 31), date(2026, 1, 1))]),
        ("May I ask?", []),
        ("31 February 2024", []),
    ],
)
def test_the_days_that_a_question_means(question, days):
    assert cues.days_meant(question, date(2026, 1, 7)) == days


async def test_other_languages_and_scripts_are_found_by_keywords(database, agent):
    pairs = {
        "Meine Zahnärztin heißt Müller.": "ZAHNARZTIN",
        "Мой стоматолог живёт в Казани.": "Кто у стоматолога?",  # noqa: RUF001
        "我的牙医是王医生。": "牙医是谁",
        "私の猫はタマです。": "猫",
        "मेरा दंत चिकित्सक पटेल है।": "चिकित्सक कौन",
        "제 치과는 서울에 있어요": "서울",
    }
    for text in pairs:
        await remember(database, agent, text)

    assert [(await recalled(database, agent, question))[0] for question in pairs.values()] == list(pairs)


async def test_a_search_begun_on_the_first_words_stands_in_when_the_whole_turns_is_late(
    database, agent, proxy
):
    await remember(database, agent, "My dentist is Dr Patel.")
    async with type(database)(proxy.url) as slow:
        recall = Recall(slow, Reach(agent, Channel.OWNER_VOICE), None, "UTC")
        recall.anticipate("Who is my dentist")
        await eventually(lambda: not recall._running)
        with proxy.stalled():
            early = await recall.within("Who is my dentist, again?", 0.05)
            nothing = await recall.within("Who is my dentist?", 0.05)
        await recall.aclose()

    assert ([one.text for one in early], nothing) == (["My dentist is Dr Patel."], None)


async def test_a_large_shelf_is_searched_through_its_indexes_with_the_same_result(
    database, agent, models, home
):
    turns = [
        imported.Said(f"c{n // 20}", str(n), "user", f"Weather report {n}.", LONG_AGO) for n in range(2100)
    ]
    turns[0] = turns[0]._replace(text="Weather is bad for the dentist.")
    async with database.account(agent.account_id) as scope:
        await imported.add(scope, agent, turns)
    await embeddings.count_terms(database, agent)
    models.synonyms = {"teeth": "dentist"}
    embedder = Served(models.choice(), Keys(home.settings, {}))
    async with database.account(agent.account_id) as scope:
        assert await scope.connection.fetchval("SELECT passages FROM term_counts WHERE term = 0") == 2100
        first = await scope.connection.fetch(
            "SELECT passages.id, text FROM passages JOIN turns ON turns.id = turn_id WHERE turn_id::int < 30"
        )
        rows = [vectors.Unembedded(False, *row) for row in first]
        await vectors.store(scope, embedder.name, rows, await embedder.embed([row.text for row in rows]))

    assert (await recalled(database, agent, "dentist weather"))[0] == turns[0].text
    assert (await recalled(database, agent, "teeth", embedder=embedder))[0] == turns[0].text


async def test_a_memory_that_is_changed_elsewhere_leaves_the_turns_that_were_given_it(database, agent):
    narrowed, kept = [
        await remember(database, agent, f"Door {n}.", audience="anyone") for n in ("one", "two")
    ]
    async with contextlib.aclosing(Recall(database, Reach(agent, Channel.PHONE), None, "UTC")) as recall:
        recall.of_turn["first"] = await recall.within("door", 30)
        await edit(database, agent, narrowed, audience="owner")
        await recall.drop_changed()

    assert [one.text for one in recall.of_turn["first"]] == [kept.text]


async def test_what_turns_were_given_is_forgotten_up_to_the_last_one_that_left_the_prompt(database, agent):
    recall = Recall(database, Reach(agent, Channel.PHONE), None, "UTC")
    recall.of_turn = {turn: [] for turn in ("first", "dropped", "second", "third", "begun")}

    recall.forget(set())
    assert len(recall.of_turn) == 5
    recall.forget({"first", "second", "a reply"})
    assert list(recall.of_turn) == ["third", "begun"]
