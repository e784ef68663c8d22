import asyncio
import re

from knowledge import calls
from knowledge.journal import transcripts
from knowledge.journal.wrap_up import settle_calls
from policy.channels import Channel
from tests.rig.fixtures import owner_of
from tests.rig.fleet import EXAMPLES, Fleet
from tests.rig.models import Calls, ScriptedModels
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.scenarios import counted, passes, played, written
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.runtime import audio


async def receptionist(who, folder, clock):
    fleet = Fleet(who.database, who.settings, who.agent.account_id, folder, who.models)
    fleet.copy_examples()
    with clock.paced():
        await fleet.apply()
    await fleet.give_voice("Receptionist")
    return fleet


async def test_the_manuals_example_passes_with_no_line_and_nobody_is_told(simulation, tmp_path):
    async with ScriptedModels() as models, owner_of(simulation.home, models) as owner:
        fleet = await receptionist(owner, tmp_path, simulation.clock)
        await fleet.tools("Receptionist", "opening_hours", channels=[Channel.PHONE])
        models.replies.extend([Calls("opening_hours"), "From nine."])
        models.replies.append(Calls("take_message", {"message": "The parcel has come."}))
        manual = (EXAMPLES.parents[1] / "docs" / "how-to" / "call-tests.md").read_text()
        before = await counted(owner, "lines", "notices", "agent_events", "evidence")
        result = await passes(owner, written(tmp_path, re.search("```yaml\n(.*?)```", manual, re.S)[1]))

        await settle_calls(owner.database)
        assert all(step.latency_ms is not None for step in result.steps)
        assert await counted(owner, *before) == before
        async with fleet.scope() as scope:
            assert (await calls.recent(scope), await calls.messages(scope)) == ([], [])
            assert [one.is_test for one in await transcripts.recent(scope)] == [True]


async def test_the_sample_scenarios_pass(simulation, tmp_path):
    async with ScriptedModels() as models, owner_of(simulation.home, models) as owner:
        fleet = await receptionist(owner, tmp_path, simulation.clock)
        await asyncio.gather(*(passes(owner, one) for one in fleet.root.glob("receptionist/scenarios/*")))


async def test_a_call_has_its_lines_settings_and_uses_up_none_of_its_limits(simulation, tmp_path):
    async with phone_of(simulation.home, greeting="Patel's.", transfers=["desk=+12025550111"]) as phone:
        await phone.add_contact(pin="482913")
        await phone.add_contact("Pest", "+12025550166", blocked=True)
        phone.models.replies.append(Calls("transfer_call", {"to": "desk"}))
        script = f"""
            as: caller
            from: {ANN}
            greeting: {{contains: Patel's}}
            steps:
              - press: 111111#
                expect: {{contains: not right}}
              - say: The desk, please.
                expect: {{tools: [transfer_call, {{name: transfer_call, arguments: {{to: desk}}}}]}}
              - say: Hello?
            expect: {{end_reason: transferred, consent: off}}
        """
        pest = "as: caller\nfrom: +12025550166\nexpect: {end_reason: blocked}"
        result, blocked = await played(phone, written(tmp_path, script), written(tmp_path, pest))

        unseen, unplayed = result.failures
        assert "needs consent" in unseen.found
        assert unplayed.found == "the conversation had ended (transferred)"
        assert blocked.status == "passed"
        async with phone.scope() as scope:
            assert await scope.connection.fetchval("SELECT max(pin_tries) FROM contacts") == 0
            assert (await calls.load_on(scope, phone.line, ANN, phone.settings.call_limits)).minutes == 0


async def test_an_owner_is_played_as_audio(simulation, tmp_path):
    async with ScriptedModels() as models, owner_of(simulation.home, models) as owner:
        audio.write_wav(tmp_path / "remember.wav", SPEECH, SAMPLE_RATE)
        models.transcripts.append("Remember that I like tea.")
        models.replies.extend([Calls("remember", {"text": "I like tea."}), Calls("end_conversation"), "Bye."])
        script = """
            mode: audio
            greeting: {contains: How can I help}
            steps:
              - audio: remember.wav
                expect: {tools: {name: remember, status: waiting}, max_latency_ms: 600000}
              - type: Yes
                expect: {tools: remember, contains: Bye}
            expect: {end_reason: agent_ended}
        """
        result = await passes(owner, written(tmp_path, script))

        assert result.steps[1].turns[0].text == "Remember that I like tea."
        assert await counted(owner, "memories", "passages") == {"memories": 0, "passages": 0}


async def test_a_real_caller_cannot_type_and_an_interrupted_test_leaves_no_live_call(simulation, tmp_path):
    async with phone_of(simulation.home) as phone:
        await phone.call()
        await phone.room_client.type("Typed by a stranger.")
        await phone.press("5#")
        assert not (await phone.hang_up()).is_test
        assert "stranger." not in str([chat["messages"][1:] for chat in phone.models.chats])

        phone.models.chats.clear()
        phone.models.answering.clear()
        playing = asyncio.create_task(played(phone, written(tmp_path, "as: caller\nsteps:\n- say: Hello")))
        await eventually(lambda: phone.models.chats)
        playing.cancel()
        await asyncio.wait([playing])

        async def ended():
            async with phone.scope() as scope:
                return (await transcripts.find(scope, "latest")).end_reason

        assert await eventually(ended) == "hung_up"
