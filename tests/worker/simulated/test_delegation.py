import asyncio

import pytest

from knowledge import notices
from tests.rig.models import Calls, ScriptedModels
from tests.rig.runs import Work
from tests.rig.waiting import eventually


@pytest.mark.slow
async def test_a_subagents_answer_is_spoken_once_and_is_a_notice_if_the_owner_has_gone(owner):
    async def all_told():
        async with owner.scope() as scope:
            return not await notices.recent(scope)

    work = Work(owner.database, owner.settings, owner.agent)
    await owner.tools.allow("delegate")
    async with ScriptedModels() as theirs, work.runner():
        await work.colleague("Scout", theirs)
        theirs.replies.extend(["The red one.", "At nine."])
        await owner.arrive()

        theirs.answering.clear()
        await owner.say(
            "Ask Scout.", Calls("delegate", {"agent": "Scout", "brief": "Which ferry?"}), "I have."
        )
        await owner.type("Remember tea.", Calls("remember", {"text": "Tea."}))
        theirs.answering.set()
        await work.over((await work.runs())[0])
        # Long enough to be spoken, were it not that a yes to it would answer the read-back.
        await asyncio.sleep(2)
        assert not [line for line in owner.models.spoken if "red one" in line]
        await owner.type("No.", "Very well.")
        await eventually(lambda: ("agent", "Scout has answered: The red one.") in owner.room_client.said)
        await eventually(all_told)
        theirs.answering.clear()
        await owner.type("And when?", Calls("delegate", {"agent": "Scout", "brief": "When?"}), "Asked.")
        stored = await owner.hang_up()
        theirs.answering.set()
        await work.over((await work.runs())[-1])

    assert sum("red one" in turn.text for turn in stored.turns) == 1
    async with owner.scope() as scope:
        assert [one.text for one in await notices.recent(scope)] == ["Scout has answered: At nine."]
