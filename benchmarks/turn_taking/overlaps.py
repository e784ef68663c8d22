"""People talk over the agent: does it go on after a listening noise, stop for words, and fall silent at once?"""

import asyncio
import contextlib
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from livekit import rtc

from benchmarks.rooms.figures import percentile
from benchmarks.targets import Target, with_interval
from benchmarks.turn_taking.recordings import by_telephone, rows
from benchmarks.turn_taking.transcripts import heard
from knowledge import agents
from knowledge.database import Database
from knowledge.migrate import migrate
from knowledge.model_choices import Stage
from tests.rig.fixtures import owner_of
from tests.rig.home import UsedHome
from tests.rig.models import ScriptedModels
from tests.rig.waiting import eventually
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.devstack import postgres
from voice_agent.devstack.service_specs import Service
from voice_agent.devstack.stack import Stack
from voice_agent.language.backchannels import is_backchannel
from voice_agent.models.local import catalog

REPLY = "We open at nine on weekdays and at ten on Saturdays and we close at five on each of those days."
_INTO_THE_REPLY_SECONDS = 0.7
# Of a clip's loudest moment.
_ONSET_LEVEL = 0.1
_LOUD = 1000
_GAP_SECONDS = 0.2
_MOST_WORDS = 3
_MOST_MS = 300


def interruptions(answers, speech):
    noes = [answers / one["file"] for one in rows(answers / "manifest.tsv") if one["kind"] == "no"]
    return noes + [file for kind in ("fsdd", "arctic") for file in sorted((speech / kind).glob("*.wav"))]


def onset_seconds(samples):
    """By the level of 30 ms at a time, which the click of a lip before the word does not reach."""
    size = SAMPLE_RATE * 3 // 100
    power = np.convolve(np.square(samples, dtype=float), np.ones(size), "same")
    return np.flatnonzero(power > _ONSET_LEVEL**2 * power.max())[0] / SAMPLE_RATE


class Ear:
    """Notes when the agent's sound stops."""

    def __init__(self, room):
        [agent] = room.remote_participants.values()
        [publication] = agent.track_publications.values()
        self._stream = rtc.AudioStream(publication.track, sample_rate=8000, num_channels=1, frame_size_ms=10)
        self._loud_at = []
        self._listening = asyncio.create_task(self._listen())

    def fell_silent_after(self, moment):
        times = np.array([moment, *(at for at in self._loud_at if at > moment), np.inf])
        return times[np.flatnonzero(np.diff(times) > _GAP_SECONDS)[0]] - moment

    async def aclose(self):
        self._listening.cancel()
        await self._stream.aclose()

    async def _listen(self):
        async for event in self._stream:
            if max(event.frame.data) > _LOUD:
                self._loud_at.append(time.monotonic())


async def talk_over(owner, ear, file):
    """Whether the reply was stopped, and the ms from the speech's start to silence."""
    samples = by_telephone(file, SAMPLE_RATE)
    speech_seconds = len(samples) / SAMPLE_RATE - onset_seconds(samples)
    owner.models.replies.clear()
    owner.models.replies.extend([REPLY, "Yes?"])
    began = time.monotonic()
    await owner.room_client.type("When?")
    await owner.room_client.wait_for_speech(began)
    await asyncio.sleep(_INTO_THE_REPLY_SECONDS)
    await owner.microphone.play(samples)
    await owner.answered(began)
    turns = (await owner.stored()).turns
    reply = turns[max(at for at, turn in enumerate(turns) if turn.typed) + 1]
    return reply.interrupted, 1000 * ear.fell_silent_after(owner.microphone.fell_silent_at - speech_seconds)


@contextlib.asynccontextmanager
async def an_owner():
    with tempfile.TemporaryDirectory() as folder:
        home = UsedHome(Path(folder), VOICE_AGENT_WORKER_PORT="0")
        async with contextlib.AsyncExitStack() as exits:
            exits.push_async_callback(postgres.stop, home.settings.home)
            url = await postgres.database_url(home.settings)
            home.variables["DATABASE_URL"] = url
            async with Database(url) as database:
                await migrate(database)
            wanted = [Service.LIVEKIT, Service.MODELS, Service.WORKER]
            stack = Stack(home.settings, wanted, [(Stage.STT, catalog.DEFAULTS[Stage.STT])])
            exits.push_async_callback(stack.stop)
            await stack.start()
            owner = await exits.enter_async_context(
                owner_of(home, await exits.enter_async_context(ScriptedModels()))
            )
            async with owner.scope() as scope:
                await agents.choose_model(scope, owner.agent, Stage.STT, None)
            yield owner


async def in_a_room(words, noises):
    print(
        f"Overlaps in a room: {len(words)} interruptions and {len(noises)} other sounds are played over a reply at "
        "telephone quality. The local recogniser hears them, and the chat model and the voice are scripted."
    )
    async with an_owner() as owner:
        await owner.arrive()
        await eventually(lambda: owner.room_client.has_audio)
        async with contextlib.aclosing(Ear(owner.room_client.room)) as ear:
            results = {file: await talk_over(owner, ear, file) for file in (*words, *noises)}
    for file, (stopped, silence) in results.items():
        if stopped != (file in words) or (stopped and silence > _MOST_MS):
            print(f"  {file.name}: {'stopped' if stopped else 'went on'}, silent after {silence:.0f} ms")
    print(f"  Of the other sounds, {sum(results[file][0] for file in noises)} stopped it.")
    obeyed, silences = zip(*(results[file] for file in words), strict=True)
    return [
        Target(
            "Interruptions obeyed", "97%", with_interval(sum(obeyed), len(obeyed)), np.mean(obeyed) >= 0.97
        ),
        Target(
            "From an interruption's start to silence, at the client",
            f"{_MOST_MS} ms at p95",
            f"p50 {percentile(silences, 50):.0f} ms, p95 {percentile(silences, 95):.0f} ms",
            percentile(silences, 95) <= _MOST_MS,
        ),
    ]


async def false_stops(measure, files):
    """A room would take 5 s for each, and it is the words alone that decide over a statement."""
    said = [await heard(by_telephone(file)) for file in files]
    stops = [words[:30] for words in said if words and not is_backchannel(words)]
    print(
        f"{measure}: each clip passes the voice detector, the local recogniser and our rules. Stopped by: {stops}"
    )
    return [
        Target(measure, "at most 5%", with_interval(len(stops), len(files)), len(stops) <= 0.05 * len(files))
    ]


def written(file):
    """The transcripts have no labels. A short turn that lies inside one of the other speaker's did not stop them."""
    turns, kinds = rows(file), Counter()
    for turn in turns:
        inside = any(
            (other["conversation"], other["speaker"] != turn["speaker"]) == (turn["conversation"], True)
            and float(other["start"]) < float(turn["start"])
            and float(turn["end"]) < float(other["end"])
            for other in turns
        )
        if inside and len(turn["text"].split()) <= _MOST_WORDS:
            kinds[is_backchannel(turn["text"]), turn["text"].lower().strip(".,?!")] += 1
    noises = sum(count for (is_noise, _), count in kinds.items() if is_noise)
    others = ", ".join(f"{text} ({count})" for (is_noise, text), count in kinds.most_common() if not is_noise)
    print(
        f"Of {kinds.total()} short overlaps in writing, {noises} are taken for listening noises. The others: {others}"
    )
