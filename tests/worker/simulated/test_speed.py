"""What makes the agent answer sooner. How soon is for `make bench` to say."""

import asyncio

from knowledge import agents
from knowledge.model_choices import Stage
from tests.rig.models import Pauses, sounding_seconds
from tests.rig.owner import dialogue
from tests.rig.waiting import eventually


async def test_a_greeting_is_synthesised_once_for_a_voice_and_no_reply_is_kept(owner, simulation):
    folder = simulation.home.settings.home.kept_audio(owner.agent.account_id)
    await owner.arrive()
    await owner.type("Hello.", "A reply of this session.")
    # The greeting and the holding phrase.
    await eventually(lambda: len(list(folder.glob("*.pcm"))) == 2)
    first, asked = await owner.hang_up(), len(owner.models.spoken)

    await owner.arrive()
    second = await owner.hang_up()

    assert len(owner.models.spoken) == asked
    assert sounding_seconds(owner.room_client.heard) > 0.5
    assert second.turns[0].text == first.turns[0].text
    assert len(list(folder.iterdir())) == 2

    async with owner.scope() as scope:
        await agents.choose_model(scope, owner.agent, Stage.TTS, owner.models.choice(voice="other"))
    await owner.arrive()
    assert len(owner.models.spoken) > asked


async def test_the_first_clause_is_heard_while_the_model_still_writes(owner):
    await owner.arrive()
    # A model's very first reply is heard out, in case it is reasoning.
    await owner.type("Hello.", "Hello to you.")
    before = sounding_seconds(owner.room_client.heard)
    owner.models.replies.append(reply := Pauses("I can do that,", " and so I will."))
    await owner.speak("Can you do it?")

    await eventually(lambda: sounding_seconds(owner.room_client.heard) > before + 0.3)
    assert owner.models.spoken[-1] == "I can do that,"
    reply.goes_on.set()
    await owner.answered()

    assert dialogue(await owner.hang_up())[2:] == [
        ("user", "Can you do it?"),
        ("agent", "I can do that, and so I will."),
    ]
    assert len(owner.models.chats) == 2


async def test_a_turn_that_breaks_off_is_held_for_the_rest_of_it(owner):
    await owner.arrive()
    await owner.say("Remind me to", "Of what?")

    held = (await owner.hang_up()).turns[1]

    assert held.latency_ms["end_of_turn"] >= 1000 * owner.settings.unfinished_pause_seconds - 10


async def test_a_reply_that_is_ready_early_is_not_heard_during_a_short_pause(owner):
    await owner.arrive()
    await owner.say("Set an alarm.", "For when?")

    reply = (await owner.hang_up()).turns[2]

    assert reply.latency_ms["reply"] >= 1000 * owner.settings.pause_seconds - 10


async def test_a_yes_that_was_asked_for_is_answered_sooner_than_a_sentence(owner):
    await owner.arrive()
    await owner.type("Set an alarm.", "For seven?")
    await owner.say("Yes, please.")

    reply = (await owner.hang_up()).turns[-1]

    assert 500 < reply.latency_ms["reply"] < 800 * owner.settings.pause_seconds


async def test_a_phone_number_is_one_turn_across_long_pauses_and_is_answered_as_soon_as_it_is_whole(owner):
    await owner.arrive()
    await owner.type("Note a contact.", "Go ahead.")
    for group in ("Two oh two.", "Five five five."):
        await owner.speak(group)
        await asyncio.sleep(2.2)
    await owner.say("Oh one two three.")
    stored = await owner.hang_up()

    assert dialogue(stored)[2:] == [
        ("user", "Two oh two. Five five five. Oh one two three."),
        ("agent", "All right."),
    ]
    assert stored.turns[-1].latency_ms["reply"] < 1000 * owner.settings.unfinished_pause_seconds
