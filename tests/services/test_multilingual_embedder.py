import pytest

from knowledge import agents, lines
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError
from tests.rig.fixtures import new_agent
from tests.services.household import value
from voice_agent.models.local import catalog
from voice_agent.services import multilingual_embedder
from voice_agent.services.lines import Change, PhoneLines
from voice_agent.services.models import choose

installing = pytest.importorskip("voice_agent.models.local.install")

NUMBER = "+12025550100"
MULTILINGUAL = catalog.MULTILINGUAL_EMBEDDER


@pytest.fixture
def missing(monkeypatch):
    """The models that the hub does not give."""
    names = set()

    async def install(cache, stage, model):
        if model in names:
            raise UnavailableError("The hub is away.")
        catalog.location(cache, stage, model).mkdir(parents=True, exist_ok=True)

    monkeypatch.setattr(installing, "install", install)
    return names


@pytest.fixture
def settings(home, tmp_path, missing):
    return home.settings.model_copy(update={"cache": tmp_path / "cache"})


async def embedder_of(database, agent):
    async with database.account(agent.account_id) as scope:
        own = (await agents.find(scope, agent.id)).models.get(Stage.EMBEDDINGS)
    return own and own.primary.model


@pytest.mark.parametrize("operator", [True, False])
async def test_a_lines_second_language_brings_the_embedder_and_has_everything_embedded_again(
    database, settings, agent, operator
):
    await PhoneLines(database, settings, agent).save(NUMBER, Change({}))
    assert await embedder_of(database, agent) is None
    jobs = await value(database, "SELECT count(*) FROM pgqueuer")

    phone_lines = PhoneLines(database, settings, agent, operator=operator)
    saved = await phone_lines.save(NUMBER, Change({"other_languages": ["es"]}))

    assert await embedder_of(database, agent) == MULTILINGUAL
    assert catalog.is_installed(settings.cache, Stage.EMBEDDINGS, MULTILINGUAL)
    assert any(MULTILINGUAL in remark for remark in saved.remarks)
    assert await value(database, "SELECT count(*) FROM pgqueuer") == jobs + 1


async def test_a_failed_download_saves_the_line_and_the_next_start_tries_again(
    database, settings, agent, missing
):
    missing.add(MULTILINGUAL)
    saved = await PhoneLines(database, settings, agent).save(NUMBER, Change({"language": "fr"}))
    assert any("by keywords alone" in remark for remark in saved.remarks)
    assert await embedder_of(database, agent) is None

    missing.clear()
    await multilingual_embedder.choose_wherever_needed(database, settings)

    assert await embedder_of(database, agent) == MULTILINGUAL


async def test_the_owners_choice_and_an_english_agent_are_left_alone(database, settings, agent):
    async with database.account(agent.account_id) as scope:
        english = await agents.add(scope, "English")
        await agents.choose_model(scope, agent, Stage.EMBEDDINGS, ModelChoice(provider="local", model="own"))
        await lines.put(scope, agent.id, NUMBER, lines.Options(language="de"), b"")

    await multilingual_embedder.choose_wherever_needed(database, settings)

    assert [await embedder_of(database, one) for one in (agent, english)] == ["own", None]


@pytest.mark.parametrize(
    ("stage", "choice", "embedder"),
    [
        (Stage.STT, {"language": "it"}, MULTILINGUAL),
        (Stage.STT, {"language": "en"}, None),
        (Stage.TTS, {"model": "nl_NL-mls-medium"}, MULTILINGUAL),
        (Stage.TTS, {}, None),
    ],
)
async def test_the_language_of_an_agents_recogniser_or_voice_counts(
    database, settings, stage, choice, embedder
):
    agent = await new_agent(database)

    await choose(database, settings, agent, stage, ModelChoice(provider="local", **choice), fallback=False)

    assert await embedder_of(database, agent) == embedder
