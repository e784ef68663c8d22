"""Other accounts' use of the operator's keys."""

import asyncio
import socket
from contextlib import aclosing

import asyncpg
import pytest
from livekit.agents import llm
from livekit.agents.utils import http_context

from knowledge import accounts, agents, key_grants
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage
from policy.allowance import DEFAULT_CAP, AllowanceError, Amount
from tests.rig.guest import OPERATORS_KEY, OWN_KEY, Guest, environment
from tests.rig.models import Pauses
from tests.rig.providers.elevenlabs import ElevenLabs
from tests.rig.providers.server import KEY, isolate
from tests.rig.waiting import eventually
from voice_agent.conversation.text_model import ask
from voice_agent.fleet.llm_capability import generate
from voice_agent.fleet.role_config import load_config
from voice_agent.models import plugins
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.embedder import Served
from voice_agent.models.errors import ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.local import catalog
from voice_agent.models.probe import check_settings, probe
from voice_agent.models.selection import completed, for_text, local_models, select
from voice_agent.models.tts import recording

OPENAI = ModelChoice(provider="openai")
# What the scripted chat model reports for each answer.
TOKENS = 110


@pytest.fixture
async def guest(database, home, models):
    home.variables |= environment(models)
    return await Guest.added(database, home.settings)


async def answer(guest):
    keys = await guest.keys()
    return (await ask(guest.database, guest.id, for_text(guest.agent.models, keys), keys, "Be.", "Hi.")).text


async def providers(guest):
    return {stage: one[0].provider for stage, one in select({}, await guest.keys()).items()}


async def test_the_operators_own_account_needs_no_grant_and_is_not_counted(database, guest, models):
    async with database.account((await accounts.default(database, "UTC")).id) as scope:
        operator = Guest(database, guest.settings, await agents.find(scope))

    assert await answer(operator) == "All right."
    assert (models.keys, await operator.used()) == ({OPERATORS_KEY}, Amount())


async def test_the_default_models_are_local_but_for_what_is_granted(guest, monkeypatch):
    monkeypatch.setattr(catalog, "has_libraries", lambda stage: True)
    assert set((await providers(guest)).values()) == {"local"}
    assert (await guest.keys()).sources() == {}

    await guest.grant(speech_minutes=0)

    assert [stage for stage, name in (await providers(guest)).items() if name == "openai"] == [Stage.LLM]


async def test_without_local_models_the_installation_starts_and_the_account_is_told(guest, monkeypatch):
    monkeypatch.setattr(catalog, "has_libraries", lambda stage: False)

    assert local_models([select({}, await guest.keys())]) == []
    with pytest.raises(AllowanceError, match=r"no grant.*key set.*key grant"):
        await answer(guest)


@pytest.mark.parametrize("key", [None, "openai"])
@pytest.mark.parametrize("stage", [Stage.STT, Stage.LLM, Stage.TTS, Stage.REALTIME, Stage.EMBEDDINGS])
async def test_without_a_grant_no_stage_reaches_openai(guest, models, stage, key):
    choice = completed(stage, ModelChoice(provider="openai", key=key))

    with pytest.raises(AllowanceError, match="no grant"):
        await probe(stage, choice, await guest.keys())

    assert models.asked == []


async def test_a_model_may_be_chosen_before_its_grant(guest, models):
    await check_settings(Stage.LLM, completed(Stage.LLM, OPENAI), await guest.keys(), ())

    assert models.asked == []


@pytest.fixture
def offline(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)

    def from_now():
        monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A request was made."))

    return from_now


@pytest.mark.parametrize(
    ("provider", "stage", "variable"),
    [
        ("anthropic", Stage.LLM, "ANTHROPIC_API_KEY"),
        ("assemblyai", Stage.STT, "ASSEMBLYAI_API_KEY"),
        ("azure", Stage.TTS, "AZURE_SPEECH_KEY"),
        ("cartesia", Stage.TTS, "CARTESIA_API_KEY"),
        ("deepgram", Stage.STT, "DEEPGRAM_API_KEY"),
        ("elevenlabs", Stage.TTS, "ELEVEN_API_KEY"),
        ("google", Stage.LLM, "GOOGLE_API_KEY"),
        ("groq", Stage.LLM, "GROQ_API_KEY"),
    ],
)
async def test_a_plugin_reads_its_own_variable_only_with_a_grant(
    guest, offline, monkeypatch, provider, stage, variable
):
    monkeypatch.setenv(variable, OPERATORS_KEY)
    monkeypatch.setenv("AZURE_SPEECH_REGION", "westeurope")
    without = await guest.keys()
    await guest.grant()
    granted = await guest.keys()
    await guest.store(provider)
    own, choice = await guest.keys(), ModelChoice(provider=provider)
    offline()

    async def is_counted(keys):
        async with http_context.open(), aclosing(Factory({}, keys)) as factory:
            return factory.meter_of(factory.build(stage, choice)) is not None

    with pytest.raises(AllowanceError):
        await is_counted(without)
    assert (await is_counted(granted), await is_counted(own)) == (True, False)


@pytest.mark.parametrize(
    ("stage", "choice", "variable"),
    [
        (Stage.LLM, ModelChoice(provider="google"), "GOOGLE_GENAI_USE_VERTEXAI"),
        (Stage.STT, ModelChoice(provider="google", model="chirp_3"), "UNRELATED"),
        (Stage.TTS, ModelChoice(provider="google", voice="de-DE-Chirp3-HD-Kore"), "UNRELATED"),
        (Stage.STT, ModelChoice(provider="azure"), "AZURE_SPEECH_HOST"),
    ],
)
async def test_a_stored_key_that_a_plugin_would_pass_over_does_not_open_the_machines_credentials(
    guest, offline, monkeypatch, tmp_path, stage, choice, variable
):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "operator.json"))
    monkeypatch.setenv(variable, "true")
    await guest.store(choice.provider)
    keys = await guest.keys()
    offline()

    with pytest.raises(AllowanceError):
        Factory({}, keys).build(stage, choice)


async def test_an_unlisted_plugin_is_the_accounts_own_only_if_a_key_is_all_that_it_takes(guest, monkeypatch):
    await guest.store("acme")
    keys = await guest.keys()

    def is_operators(model_class):
        monkeypatch.setattr(plugins, "model_class", lambda *_: model_class)
        return plugins.needs_operators_keys(Stage.LLM, ModelChoice(provider="acme"), keys)

    classes = (lambda api_key: 0, lambda api_key, api_secret: 0, lambda **any_at_all: 0)
    assert list(map(is_operators, classes)) == [False, True, True]


async def test_its_own_key_needs_no_grant_is_not_counted_and_goes_without_the_operators_headers(
    guest, models, monkeypatch
):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {OPERATORS_KEY}")
    await guest.store("openai")

    assert await answer(guest) == "All right."
    await guest.grant()
    await answer(guest)

    assert (models.keys, await guest.used()) == ({OWN_KEY}, Amount())


async def test_a_made_up_key_does_not_open_a_server_of_the_operators_that_wants_none(guest, models):
    guest.settings = guest.settings.model_copy(update={"openai_api_key": None})
    await guest.store("openai")

    with pytest.raises(AllowanceError):
        await answer(guest)


async def test_the_cap_holds_across_processes_with_one_notice_near_it_and_one_at_it(guest, models):
    await guest.grant(tokens=5 * TOKENS)
    counts = []
    for _ in range(5):
        async with Database(guest.database.url) as anew:
            await answer(Guest(anew, guest.settings, guest.agent))
        counts.append(len(await guest.notices()))

    with pytest.raises(AllowanceError, match=r"today's 550 tokens.*midnight UTC"):
        await answer(guest)
    assert (counts, len(models.chats)) == ([0, 0, 0, 1, 2], 5)
    assert (await guest.notices())[0].startswith("440 of the 550 tokens")


async def test_what_is_spent_at_once_is_all_counted(guest):
    await guest.grant()

    await asyncio.gather(*(answer(guest) for _ in range(6)))

    assert await guest.used() == Amount(tokens=6 * TOKENS)


async def test_a_new_day_starts_again_and_a_new_time_zone_does_not(database, guest):
    await guest.grant(tokens=1)
    await answer(guest)
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        await accounts.change(database, await accounts.find(database, str(guest.id)), time_zone=zone)
        with pytest.raises(AllowanceError):
            await answer(guest)

    async with database.operator() as scope:
        await scope.connection.execute("UPDATE key_usage SET day = day - 1")

    assert await answer(guest) == "All right."


async def test_a_reply_that_is_cut_off_is_counted_and_a_refused_request_is_not(guest, models):
    await guest.grant()
    keys = await guest.keys()
    asked = llm.ChatContext([llm.ChatMessage(role="user", content=["word " * 800])])
    models.replies.append(Pauses("It begins. ", "It ends."))
    async with (
        aclosing(Factory(for_text({}, keys), keys)) as factory,
        aclosing(ChatModel(factory, Unobserved()).stream(asked)) as deltas,
    ):
        await anext(deltas)
    cut_off = await guest.used()
    models.failing["llm"] = 401
    with pytest.raises(ModelError):
        await answer(guest)

    assert 1000 < cut_off.tokens < 1100
    assert await guest.used() == cut_off


async def test_past_the_cap_a_fallback_of_its_own_takes_over_within_a_session(guest, models):
    await guest.grant(tokens=1)
    await guest.choose(Stage.LLM, models.choice("own"), fallback=True)
    keys = await guest.keys()

    async with aclosing(Factory(for_text(guest.agent.models, keys), keys)) as factory:
        chat = ChatModel(factory, Unobserved())
        for _ in range(2):
            await chat.text([("user", "Hi.")], 100)

    assert [one["model"] == "own" for one in models.chats] == [False, True]
    assert await guest.used() == Amount(tokens=TOKENS)


async def test_probes_and_embeddings_are_counted_and_an_embedder_learns_of_a_revocation(guest, models):
    await guest.grant()
    await probe(
        Stage.STT, completed(Stage.STT, ModelChoice(provider="openai", model="whisper-1")), await guest.keys()
    )
    keys = await guest.keys()

    async with aclosing(Served(completed(Stage.EMBEDDINGS, OPENAI), keys)) as embedder:
        await embedder.embed(["x" * 400])
        await guest.revoke()
        await eventually(lambda: keys.meter.refusal(Stage.EMBEDDINGS))
        with pytest.raises(AllowanceError):
            await embedder.embed(["more"])

    assert await guest.used() == Amount(100, pytest.approx(0.5 / 60))


async def test_a_voice_is_counted_by_its_text_whether_or_not_it_streams(guest, monkeypatch):
    monkeypatch.setenv("ELEVEN_API_KEY", KEY)
    await guest.grant()
    async with ElevenLabs() as server:
        await recording("Fifteen letters", {Stage.TTS: (server.choice(),)}, await guest.keys())
        whole = await guest.used()
        await probe(Stage.TTS, server.choice(), await guest.keys())

    assert 60 * whole.speech_minutes == pytest.approx(1)
    assert 60 * (await guest.used()).speech_minutes == pytest.approx(1 + len("Hello.") / 15)


async def test_a_role_that_was_started_with_a_grant_loses_it(guest):
    await guest.grant()
    await guest.choose(Stage.LLM, OPENAI)
    async with guest.scope() as scope:
        config = await load_config(scope, guest.settings, guest.agent)
    await generate(guest.database, config, "Hi.", "Be.")

    await guest.revoke()

    with pytest.raises(AllowanceError):
        await generate(guest.database, config, "Hi.", "Be.")


async def test_what_is_spent_while_postgres_is_away_is_held_to_the_cap_and_written_later(
    guest, proxy, caplog
):
    await guest.grant(tokens=100)
    async with Database(proxy.url) as distant:
        meter = (await Guest(distant, guest.settings, guest.agent).keys()).meter
        meter.open(guest)
        with proxy.down():
            meter.add(tokens=100)
            await eventually(lambda: "could not be written" in caplog.text)
            assert meter.refusal(Stage.LLM)
        await meter.close(guest)

    assert await guest.used() == Amount(tokens=100)


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO key_grants VALUES (current_account(), 1, 1) ON CONFLICT DO NOTHING",
        "UPDATE key_grants SET daily_tokens = 1e12",
        "UPDATE key_usage SET tokens = 0",
        "DELETE FROM key_usage",
    ],
)
async def test_an_account_can_change_neither_its_grant_nor_its_use(guest, statement):
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        async with guest.scope() as scope:
            await scope.connection.execute(statement)


async def test_a_grant_always_has_both_caps_and_changing_one_keeps_the_other(guest):
    assert (await key_grants.grant(guest.database, guest.id)).cap == DEFAULT_CAP
    await guest.grant(tokens=7)
    await guest.grant(speech_minutes=9)

    assert (await guest.allowance()).cap == Amount(7, 9)
