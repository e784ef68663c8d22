"""One suite of call behaviour for every way in, with real rooms, a real worker and a real gateway.

The registered path has Kamailio and baresip, and the carriers' have their stand-ins. Calls pass in real time, so each
proves several things, and a test's paths run at the same time. `-k twilio` runs one alone.
"""

import asyncio
import contextlib
import json
import signal
from collections import deque
from functools import partial

import numpy as np
import psutil
import pytest
import pytest_asyncio
from livekit import api

from knowledge import calls, lines
from tests.rig.connections import until_state
from tests.rig.fixtures import registered
from tests.rig.home import UsedHome
from tests.rig.models import Calls, ScriptedModels
from tests.rig.owner import SPEECH
from tests.rig.phone import ANN, phone_of
from tests.rig.tools import everything_stored
from tests.rig.transfers import NAME, REASON, SAID, hum
from tests.rig.waiting import eventually
from tests.rig.ways_in import WAYS, ways_into
from voice_agent.conversation.invitation import BUSY
from voice_agent.runtime import addresses, processes

pytestmark = [pytest.mark.rooms, pytest.mark.alone, pytest.mark.asyncio(loop_scope="module")]

BEN, SAM, KIM = "+12025550144", "+12025550111", "+12025550122"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def home(tmp_path_factory, cluster, livekit):
    return UsedHome(
        tmp_path_factory.mktemp("ways"),
        DATABASE_URL=await cluster.create(),
        VOICE_AGENT_LOG_LEVEL="DEBUG",
        VOICE_AGENT_WORKER_PORT="0",
        VOICE_AGENT_WORKER_SESSIONS="30",
        VOICE_AGENT_QUIET_HOURS="off",
        VOICE_AGENT_RING_SECONDS="12",
        # So that a busy machine puts no phrase of its own into a call.
        VOICE_AGENT_HOLDING_PHRASE_SECONDS="300",
        VOICE_AGENT_FILLER_SECONDS="300",
        VOICE_AGENT_SILENCE_SECONDS="120",
        VOICE_AGENT_ANSWER_SECONDS="30",
        **livekit,
    )


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def ways(home):
    async with ways_into(home) as ways:
        services = [home.start("worker", "--no-start"), home.start("gateway")]
        try:
            await eventually(lambda: registered(home), 120)
            await eventually(lambda: processes.find(home.settings.home, "gateway"))
            yield ways
        finally:
            for service in services:
                service.send_signal(signal.SIGINT)
                await asyncio.to_thread(service.wait, 60)
    logs = home.output("gateway") + home.output("worker")
    assert [service.returncode for service in services] == [0, 0]
    assert not [number for number in (ANN, BEN, SAM, KIM) if number[2:] in logs]
    assert " ERROR " not in home.output("gateway")


def on_every_way(behaviour, at_once=4):
    """A test for each way in. The first to run starts the others that were selected, and each awaits its own."""
    running, turn = {}, asyncio.Semaphore(at_once)

    async def in_turn(way, home):
        async with turn:
            await _with_a_scene(behaviour, way, home)

    @pytest.mark.parametrize("way", WAYS)
    async def test(way, ways, home, request):
        if not running:
            for item in request.session.items:
                if (item.path, item.name.partition("[")[0]) == (request.path, request.node.originalname):
                    name = item.callspec.params["way"]
                    running[name] = asyncio.create_task(in_turn(ways[name], home))
            await asyncio.wait(running.values())
        await running[way]

    return test


async def _with_a_scene(behaviour, way, home):
    server = addresses.running_livekit(home.settings)
    async with (
        asyncio.timeout(100),
        phone_of(home, Models) as phone,
        api.LiveKitAPI(server.url, server.key, server.secret) as livekit,
        contextlib.AsyncExitStack() as exits,
    ):
        phone.models.word_seconds = 0.06
        await behaviour(Scene(way, phone, livekit, exits))
        async with phone.scope() as scope:
            await lines.remove(scope, phone.line)


class Models(ScriptedModels):
    """A busy machine can put a gap in the speech, which is then sent to the recogniser more than once.

    The reply that was begun for its first part is thrown away, so the next request needs that reply again.
    """

    saying, has_heard, _next = "", False, ()

    def will_reply(self, replies):
        self._next, self.replies = replies, deque(replies)

    async def transcript(self, recording):
        self.has_heard = True
        self.will_reply(self._next)
        return self.saying


class Scene:
    """An account of its own on one way in."""

    def __init__(self, way, phone, livekit, exits):
        self.way, self.phone, self.models = way, phone, phone.models
        self._livekit, self._exits = livekit, exits

    async def add_line(self, **options):
        await self.way.add_line(self.phone, **options)

    async def party(self, number):
        return await self._exits.enter_async_context(self.way.party(self.phone, number))

    async def call_from(self, number):
        """Returns when the greeting has been heard."""
        party = await self.party(number)
        assert await party.call()
        await self.follow_latest_call()
        await self.hear_out(party, 0)
        return party

    async def follow_latest_call(self):
        async with self.phone.scope() as scope:
            [self.call] = await calls.recent(scope, limit=1)

    async def hear_out(self, party, before):
        """Until the party has heard more of the agent, and the agent has nothing more to do."""

        async def at_rest():
            heard = party.seconds_of()
            await asyncio.sleep(0.2)
            listed = await self._livekit.room.list_participants(
                api.ListParticipantsRequest(room=self.call.room)
            )
            idle = any(one.attributes.get(BUSY) == "false" for one in listed.participants)
            return idle and party.seconds_of() == heard > before

        await eventually(at_rest, 60)

    async def speak(self, party, words, *replies):
        self.models.saying, self.models.has_heard = words, False
        self.models.will_reply(replies)
        await party.say(SPEECH)
        await eventually(lambda: self.models.has_heard, 60)

    async def say(self, party, words, *replies):
        await self.speak(party, words, *replies)
        await self.hear_out(party, party.seconds_of())

    async def press(self, party, keys, *replies):
        before = party.seconds_of()
        self.models.will_reply(replies)
        await party.press(keys)
        await self.hear_out(party, before)

    async def delete_room(self):
        """As the runner does when the call's job has died."""
        await self._livekit.room.delete_room(api.DeleteRoomRequest(room=self.call.room))

    async def ended(self):
        return await self.phone.ended(self.call.session_id)

    async def turned_away(self, number):
        """Why a call from this number got a busy signal."""
        assert not await (await self.party(number)).call()
        return (await self.phone.ended()).end_reason


@on_every_way
async def test_with_consent_by_key_a_caller_interrupts_keys_digits_leaves_a_message_and_hangs_up(scene):
    await scene.add_line(consent="ask", max_calls=1)
    ann = await scene.call_from(ANN)
    await scene.press(ann, "1#")
    over_the_limit = asyncio.create_task(scene.turned_away(BEN))

    before, counting = ann.seconds_of(), " ".join(f"w{number}" for number in range(300))
    # A reply that was begun early may be thrown away, and asked for again.
    await scene.speak(ann, "Count for me.", *[counting] * 3)
    await eventually(lambda: ann.seconds_of() > before + 0.5)
    await scene.say(ann, "Stop, that is enough.", "As you wish, I will stop.")
    heard = ann.seconds_of() - before
    await scene.press(ann, "907#", "That is your order number.")
    await scene.say(ann, "Please take a message.", Calls("take_message", {"message": "The plumber comes."}))
    await scene.say(ann, "Yes.")
    assert await over_the_limit == "refused"
    await ann.hang_up()
    stored = await scene.ended()

    assert (stored.end_reason, stored.call.number) == ("hung_up", ANN)
    assert (stored.consent.status, stored.consent.method) == ("granted", "keypad")
    [cut] = [turn for turn in stored.turns if turn.text.startswith("w0")]
    assert (cut.interrupted, heard < 12) == (True, True)
    assert len(cut.text.split()) * scene.models.word_seconds == pytest.approx(heard, abs=1)
    assert "[keypad] 907" in json.dumps(scene.models.chats[-1])
    async with scene.phone.scope() as scope:
        [message] = await calls.messages(scope)
    assert (message.text, message.confirmed) == ("The plumber comes.", True)


@on_every_way
async def test_a_withheld_caller_consents_by_voice_and_withdraws_and_the_agent_hangs_up(scene):
    await scene.add_line(consent="ask")
    caller = await scene.call_from(None)
    await scene.say(caller, "Yes.")
    await scene.say(caller, "The word is quetzal.", "I have noted that word.")

    async def is_stored():
        return any("quetzal" in turn.text for turn in (await scene.phone.latest()).turns)

    await eventually(is_stored)
    await scene.press(caller, "*")
    before = caller.seconds_of()
    await scene.speak(caller, "Goodbye.", Calls("end_conversation"), "Thank you for calling, and goodbye.")
    await caller.dropped()
    stored = await scene.ended()

    assert (stored.end_reason, stored.call.number, stored.turns) == ("agent_ended", None, [])
    assert (stored.consent.method, stored.consent.withdrawal_method) == ("spoken", "keypad")
    assert caller.seconds_of() > before + 0.2


@on_every_way
async def test_a_blocked_caller_gets_a_busy_signal_and_one_who_declines_is_transferred_with_no_word_stored(
    scene,
):
    await scene.add_line(consent="ask", transfers={"desk": SAM})
    await scene.phone.add_contact("Ben", BEN, blocked=True)
    assert await scene.turned_away(BEN) == "blocked"

    desk, ann = await scene.party(SAM), await scene.call_from(ANN)
    await scene.say(ann, "No.")
    await scene.speak(ann, "The desk, please. It is about zanzibar.", Calls("transfer_call", {"to": "desk"}))
    if scene.way.is_real:
        await desk.rung()
        await desk.answer()
    stored = await scene.ended()

    assert (stored.end_reason, stored.consent.status, stored.turns) == ("transferred", "declined", [])
    assert "zanzibar" in json.dumps(scene.models.chats)
    assert "zanzibar" not in await everything_stored(scene.phone.database)


@on_every_way
async def test_a_call_out_is_busy_then_unanswered_then_answered_and_the_agent_presses_keys(scene):
    await scene.add_line()
    reasons = []
    for number, does in ((BEN, "refuse"), (SAM, "ignore")):
        party = await scene.party(number)
        await scene.phone.place(number)
        await party.rung()
        await getattr(party, does)()
        await party.dropped()
        reasons.append((await scene.phone.ended()).end_reason)
    assert (reasons, scene.models.spoken) == (["busy", "no_answer"], [])

    ann = await scene.party(ANN)
    scene.call = await scene.phone.place(ANN, fields=["open:yes_no"])
    await ann.rung()
    await ann.answer()
    await scene.hear_out(ann, 0)
    await scene.speak(
        ann, "Yes.", Calls("report_result", {"open": True}), Calls("press_keys", {"keys": "7#"})
    )
    assert await ann.keys(2) == "7#"
    await ann.hang_up()
    call = (await scene.ended()).call

    assert (call.status, call.result) == ("completed", {"open": True})


# Each has two rooms and two legs, and four of them are too much for two cores.
@partial(on_every_way, at_once=2)
async def test_one_warm_transfer_is_declined_and_one_accepted_and_the_caller_hears_no_briefing(scene):
    async def hears(party, line, before):
        await eventually(
            lambda: party.seconds_of() - before > 0.8 * len(line.split()) * scene.models.word_seconds
        )
        while (heard := party.seconds_of()) != before:
            before = heard
            await asyncio.sleep(0.7)
        return heard

    async def briefed(name, number):
        person = await scene.party(number)
        asked = Calls("transfer_call", {"to": name, "name": NAME, "reason": REASON})
        await scene.speak(ann, f"Put me through to {name}, please.", asked)
        await person.rung()
        await person.answer()
        greeted = await hears(person, SAID.caller_waiting, 0)
        on_hold = ann.seconds_of()
        await person.press("1")
        await hears(person, f"{NAME} {REASON} {SAID.choices}", greeted)
        assert ann.seconds_of() == on_hold
        return person

    await scene.add_line(consent="notice", transfer_lists={"Sam": [SAM], "Kim": [KIM]})
    ann = await scene.call_from(ANN)
    sam = await briefed("Sam", SAM)
    before = ann.seconds_of()
    await sam.press("2")
    await sam.dropped()
    await scene.hear_out(ann, before)

    kim = await briefed("Kim", KIM)
    before = kim.seconds_of()
    await kim.press("1")
    await hears(kim, SAID.go_ahead, before)
    transcribed = scene.models.asked.count("stt")
    while not (kim.seconds_of(2000) and ann.seconds_of(3000)):
        await asyncio.gather(
            *(one.say(np.concatenate([SPEECH, hum(pitch)])) for one, pitch in ((ann, 2000), (kim, 3000)))
        )
    await kim.hang_up()
    await ann.dropped()
    stored = await scene.ended()

    assert [(one.target, one.outcome) for one in stored.call.transfers] == [
        (SAM, "declined"),
        (KIM, "accepted"),
    ]
    assert (stored.end_reason, scene.models.asked.count("stt")) == ("transferred", transcribed)


async def test_after_its_registrar_restarts_a_line_registers_again_and_takes_a_call(ways, home):
    way = ways["registered"]

    async def behaviour(scene):
        # Over UDP it would find out only when it next refreshes.
        way.transport = "tcp"
        await scene.add_line()
        await way.registrar.stop()
        await until_state(scene.phone, "failed", "unreachable")
        await way.registrar.start()
        await until_state(scene.phone, "ready")

        ann = await scene.call_from(ANN)
        await ann.hang_up()
        assert (await scene.ended()).call.status == "completed"

    try:
        await _with_a_scene(behaviour, way, home)
    finally:
        way.transport = "udp"


def gateways_processes(home):
    """Without the lines' SIP clients."""
    gateway = psutil.Process(processes.find(home.settings.home, "gateway").pid)
    return [gateway, *(one for one in gateway.children(recursive=True) if "python" in one.name())]


def with_livekits_library(home):
    """It keeps memory of every room that it has been in, and a thread if the server closed that room."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return [
            one
            for one in gateways_processes(home)
            if any("liblivekit_ffi" in mapped.path for mapped in one.memory_maps())
        ]


async def test_no_process_that_was_in_a_calls_room_outlives_the_call_however_it_ends(ways, home):
    async def behaviour(scene):
        await scene.add_line()
        ann = await scene.call_from(ANN)
        assert await eventually(lambda: with_livekits_library(home))
        await ann.hang_up()
        await scene.ended()
        ben = await scene.call_from(BEN)
        await scene.delete_room()
        await ben.dropped()

        await eventually(lambda: with_livekits_library(home) == [], 20)

    await _with_a_scene(behaviour, ways["twilio"], home)


async def test_a_crash_in_one_calls_room_hangs_up_on_that_caller_alone_and_the_next_is_answered(ways, home):
    async def behaviour(scene):
        await scene.add_line(consent="notice")
        await eventually(lambda: with_livekits_library(home) == [], 20)
        [_, fork_server] = gateways_processes(home)
        ann = await scene.call_from(ANN)
        [anns_process] = with_livekits_library(home)
        ben = await scene.call_from(BEN)

        anns_process.kill()
        fork_server.kill()

        await ann.dropped()
        await scene.say(ben, "Are you there?", "I am.")
        await scene.call_from(KIM)

    await _with_a_scene(behaviour, ways["twilio"], home)
