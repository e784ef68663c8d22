"""What is done differently for the local models, and what a recogniser is told. The models are scripted."""

from aiohttp import web

from knowledge import agents, contacts, pronunciations
from knowledge.model_choices import ModelChoice, Stage
from tests.rig.models import ScriptedModels
from tests.rig.owner import dialogue
from tests.rig.phone import phone_of
from tests.rig.recall import remember
from tests.rig.waiting import eventually


class LocalServer(ScriptedModels):
    def __init__(self):
        super().__init__()
        self.read_ahead, self.prompts = [], set()

    def extend(self, app):
        app.router.add_post("/v1/chat/prefill", self._prefill)

    def check_chat(self, body):
        """Ours takes the messages in any order."""

    def check_transcription(self, form, seconds):
        self.prompts.add(form.get("prompt"))

    async def _prefill(self, request):
        self.read_ahead.append((await request.json())["messages"])
        return web.json_response({})


async def use(local, stage, simulation, party):
    simulation.serve_local_models(local)
    async with party.scope() as scope:
        await agents.choose_model(scope, party.agent, stage, ModelChoice(provider="local"))


async def test_the_conversation_is_read_ahead_as_it_is_then_asked_and_code_tells_the_time(owner, simulation):
    await remember(owner.database, owner.agent, "My dentist is Dr Patel.")
    async with LocalServer() as local:
        await use(local, Stage.LLM, simulation, owner)
        await owner.arrive()
        await owner.say("Who is my dentist?")
        await owner.say("What time is it?")
        await eventually(lambda: "It is " in str(local.read_ahead[-1]))
        *history, heading = local.read_ahead[-1]
        await owner.say("Where is my dentist?")
        stored = await owner.hang_up()

    _, last = local.chats
    *before, recalled, _ = last["messages"]
    assert before == history
    assert recalled["content"].startswith(heading["content"])
    assert dialogue(stored)[3][1].endswith((" AM.", " PM."))
    assert [(event.tool, event.status) for event in stored.tool_events] == [("get_time", "ok")]


async def know_names(party):
    async with party.scope() as scope:
        await contacts.create(scope, "Niamh Okafor", [])
        await pronunciations.put(scope, "Xanax", "zan ax")
        await pronunciations.put(scope, "Brzeska", "bjeska")


async def test_an_owners_recogniser_is_told_the_contacts_and_pronunciations(owner, simulation):
    await know_names(owner)
    async with LocalServer() as local:
        await use(local, Stage.STT, simulation, owner)
        await owner.arrive()
        await owner.speak("Hello.")
        await eventually(lambda: local.prompts)
    assert local.prompts == {"Glossary: Brzeska, Xanax, Niamh Okafor."}


async def test_a_callers_recogniser_is_told_only_what_the_line_makes_public(simulation):
    line = {"consent": "off", "owner_name": "Ada", "persona": "The shop is in Brzeska Street."}
    async with phone_of(simulation.home, **line) as phone, LocalServer() as local:
        await know_names(phone)
        await use(local, Stage.STT, simulation, phone)
        await phone.call()
        await phone.speak("Hello.")
        await eventually(lambda: local.prompts)
    assert local.prompts == {"Glossary: Ada, Brzeska."}
