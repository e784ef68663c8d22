"""When a fact has changed, the newer one comes first. The sentences are model-written."""

import pytest

from knowledge.model_choices import ModelChoice, Stage
from tests.rig.fixtures import new_agent
from tests.rig.recall import recalled, remember, talked
from voice_agent.models.embedder import InProcess
from voice_agent.models.local import catalog, install
from voice_agent.models.selection import LOCAL
from voice_agent.runs import embeddings
from voice_agent.runtime.settings import default_cache

OLD, NEW = "My dentist is Dr Patel.", "My dentist is now Dr Okafor, over on Mill Road."
CHANGES = {
    "Who is my dentist?": (OLD, NEW),
    "What is the wifi password?": ("The wifi password is tulip.", "I changed the wifi password to maple42."),
    "When is my piano lesson?": (
        "My piano lesson is on Monday.",
        "The piano lesson has moved to Thursdays at six.",
    ),
    "What car do I drive?": ("I drive a blue Golf.", "These days I drive a Tesla, since I sold the Golf."),
    "Where do I work?": ("I work at Siemens.", "I work at Bosch now, in the research department."),
}


@pytest.fixture
async def agent(database):
    return await new_agent(database)


async def test_the_newer_of_two_memories_comes_first(database, agent):
    for text in (OLD, NEW, "The car park of the dentist closes early on Fridays."):
        await remember(database, agent, text)

    assert (await recalled(database, agent, "Who is my dentist?"))[:2] == [NEW, OLD]


async def test_a_change_that_was_said_once_comes_before_a_fact_that_was_said_often(database, agent):
    for day in range(12):
        await talked(database, agent, f"old{day}", f"user: My dentist is Dr Patel, {day}.", days_later=day)
    await talked(database, agent, "new", f"user: {NEW}", days_later=40)

    assert (await recalled(database, agent, "Who is my dentist?"))[0] == NEW


async def test_a_fact_that_has_changed_back_comes_first_again(database, agent):
    await talked(database, agent, "a", "user: Which dentist?", f"user: {OLD}")
    await talked(database, agent, "b", f"user: {NEW}", days_later=10)
    await talked(database, agent, "c", f"user: {OLD}", days_later=20)

    found = await recalled(database, agent, "Who is my dentist?")

    assert found.index(OLD) < found.index(NEW)


@pytest.mark.parametrize(
    ("later", "question"),
    [
        (f"Bob: {NEW}", "Who is Ann's dentist?"),
        ("Ann: Is my dentist still that Dr Patel on Mill Road?", "Who is the dentist?"),
        (f"Ann: {NEW}", "Who was the dentist in March 2019?"),
    ],
)
async def test_another_speaker_a_question_and_a_day_not_asked_about_change_nothing(
    database, agent, later, question
):
    await talked(database, agent, "a", f"Ann: {OLD}")
    await talked(database, agent, "b", later, days_later=90)

    assert (await recalled(database, agent, question))[0] == OLD


@pytest.mark.slow
async def test_with_the_default_model_changes_come_first_and_a_like_fact_does_not(database, agent):
    model = catalog.DEFAULTS["embeddings"]
    await install.install(default_cache(), Stage.EMBEDDINGS, model)

    def embedder():
        return InProcess(ModelChoice(provider=LOCAL, model=model), default_cache())

    for number, (old, new) in enumerate(CHANGES.values()):
        await talked(database, agent, f"old{number}", f"user: {old}")
        await talked(database, agent, f"new{number}", f"user: {new}", days_later=30)
    await talked(database, agent, "like", "user: My new doctor is Dr Jones.", days_later=60)
    await embeddings.catch_up(database, agent, embedder())

    first = {asked: (await recalled(database, agent, asked, embedder=embedder()))[0] for asked in CHANGES}

    assert first == {asked: new for asked, (_, new) in CHANGES.items()}
