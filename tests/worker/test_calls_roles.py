from knowledge import calls
from policy.channels import Channel
from policy.lifecycle import State
from tests.rig.fleet import Fleet
from tests.rig.models import Calls
from tests.rig.phone import phone_of
from tests.rig.tools import everything_stored
from voice_agent.services.lines import PhoneLines

FRAGILE = """
from voice_agent.fleet.role import Role, command
class Fragile(Role):
    @command(read_only=True)
    def look_up(self, word: str):
        raise SystemExit(word)
"""


async def test_the_sample_agents_take_a_call_through_a_failing_role_and_a_pause(site, tmp_path):
    async with phone_of(site.home) as phone:
        fleet = Fleet(phone.database, phone.settings, phone.agent.account_id, tmp_path, phone.models)
        fleet.copy_examples()
        manifest = fleet.root / "receptionist" / "agent.yml"
        manifest.write_text(manifest.read_text().replace("[front_desk]", "[front_desk, fragile]"))
        (manifest.parent / "roles" / "fragile.py").write_text(FRAGILE)
        await fleet.apply()
        await fleet.give_voice("Receptionist")
        tools = await fleet.tools("Receptionist", "opening_hours", "look_up", channels=[Channel.PHONE])
        phone.lines = PhoneLines(phone.database, phone.settings, tools.agent)
        await phone.add_line()
        async with fleet.hosted():
            await fleet.until("Researcher", state=State.ACTIVE)
            await phone.call()
            assert await fleet.move("Receptionist", State.PAUSING) is State.PAUSING
            asked = [Calls("look_up", {"word": "zanzibar"}), Calls("opening_hours")]
            await phone.say("Zanzibar?", *asked, Calls("take_message", {"message": "Do you deliver?"}))
            await phone.say("Yes.")
            stored = await phone.hang_up()
            await fleet.until("Receptionist", state=State.PAUSED, held_events=2)
            await phone.ring()
            turned_away = (await phone.dropped()).call
            await fleet.until("Receptionist", held_events=3)
            assert await fleet.told() == ["Receptionist: The front desk is open."]

            phone.models.replies.append("We do.")
            await fleet.move("Receptionist", State.RESUMING)
            told = await fleet.told(3)
            noted = await fleet.ledger("Receptionist", "call")
        tables = await everything_stored(phone.database)
        async with fleet.scope() as scope:
            await calls.erase(scope, session_id=stored.session_id)

        assert [event.status for event in stored.tool_events[:2]] == ["failed", "ok"]
        assert (turned_away.status, "is paused" in turned_away.problem) == ("refused", True)
        assert told[1].endswith("left a message: Do you deliver?")
        assert (told[2], noted) == (
            "Receptionist: Researcher suggests this reply: We do.",
            [{"left_message": True}, {"left_message": False}],
        )
        assert ("zanzibar" in tables.lower(), "We do." in tables) == (False, True)
        assert (await fleet.told(), await fleet.assets("Researcher")) == (told[:1], [])
