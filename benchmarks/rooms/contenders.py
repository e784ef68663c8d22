"""The agents that are compared, each in processes of its own."""

import asyncio
import contextlib
import os
import signal
import sys
import uuid
from collections import Counter

import psutil
from livekit import api

from benchmarks.storage import mem0_peer
from knowledge import agents, secrets
from knowledge.model_choices import ModelChoice, Stage
from voice_agent.conversation import invitation
from voice_agent.devstack import service_specs
from voice_agent.runtime import addresses, processes

_START_SECONDS = 180
_STOP_SECONDS = 20


class Contender:
    def __init__(self, name, arena, **variables):
        self.name = name
        self._arena = arena
        self._variables = variables
        self._url = f"{arena.models_url}/{name}"
        self._child = None

    @contextlib.asynccontextmanager
    async def running(self):
        try:
            await self.start()
            yield self
        finally:
            await self.stop()

    async def tell_models(self, clip, began):
        said = {"began": began, "phrases": clip.phrases, "transcript": clip.transcript}
        (await self._arena.http.post(f"{self._url}/said", json=said)).release()

    async def take_away(self, stages, how, seconds):
        """For so long from now, requests of these stages `hang` or `fail`."""
        away = {"stages": stages, "how": how, "seconds": seconds}
        (await self._arena.http.post(f"{self._url}/away", json=away)).release()

    async def arrivals(self):
        """Of its requests at the model server, as (stage, moment), by time.monotonic."""
        async with self._arena.http.get(f"{self._url}/arrivals") as answer:
            return await answer.json()

    async def requests(self):
        """How many there were, by stage."""
        return dict(Counter(stage for stage, _ in await self.arrivals()))

    async def close_room(self, room):
        with contextlib.suppress(api.TwirpError):
            await self._arena.api.room.delete_room(api.DeleteRoomRequest(room=room))

    def processes(self):
        root = psutil.Process(self._child.pid)
        return [root, *root.children(recursive=True)]

    def call_process(self):
        """While it has one call: that process has the most threads."""
        return max(self.processes(), key=psutil.Process.num_threads)

    async def stop(self):
        if self._child and self._child.returncode is None:
            for process in self.processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            await self._child.wait()

    async def _spawn(self, *command, **variables):
        livekit = self._arena.livekit
        given = {
            "LIVEKIT_URL": livekit.url,
            "LIVEKIT_API_KEY": livekit.key,
            "LIVEKIT_API_SECRET": livekit.secret,
            **self._variables,
            **variables,
        }
        with self.log.open("w") as log:
            self._child = await asyncio.create_subprocess_exec(
                *command, env=os.environ | given, stdout=log, stderr=log
            )
        async with asyncio.timeout(_START_SECONDS):
            while not await self._is_ready():
                if self._child.returncode is not None:
                    raise SystemExit(f"{self.name} did not start: see {self.log}.")
                await asyncio.sleep(0.2)

    @property
    def log(self):
        return self._arena.settings.home.log(f"bench-{self.name}")

    async def _is_ready(self):
        return "ready" in self.log.read_text().splitlines()

    async def _spawn_peer(self, script, **variables):
        await self._spawn(
            mem0_peer.PYTHON,
            *("-m", f"benchmarks.peers.{script}"),
            OPENAI_BASE_URL=f"{self._url}/v1",
            OPENAI_API_KEY="none",
            **variables,
        )

    def _token(self, room, identity):
        livekit = self._arena.livekit
        grants = api.VideoGrants(room_join=True, room=room)
        return api.AccessToken(livekit.key, livekit.secret).with_identity(identity).with_grants(grants)


class Bare(Contender):
    async def start(self):
        self._dispatch_name = uuid.uuid4().hex
        await self._spawn_peer("bare", AGENT_NAME=self._dispatch_name)

    async def invite(self, variant=""):
        room = uuid.uuid4().hex
        dispatch = api.RoomAgentDispatch(agent_name=self._dispatch_name, metadata=variant)
        token = self._token(room, "caller").with_room_config(api.RoomConfiguration(agents=[dispatch]))
        return self._arena.livekit.url, token.to_jwt(), room


class Piped(Contender):
    """It has no dispatch: it waits in the one room that it serves."""

    async def start(self):
        self._room = uuid.uuid4().hex
        room = api.CreateRoomRequest(name=self._room, max_participants=2, empty_timeout=_START_SECONDS)
        await self._arena.api.room.create_room(room)
        token = self._token(self._room, "bot").to_jwt()
        await self._spawn_peer("piped", ROOM=self._room, TOKEN=token, LOGURU_LEVEL="INFO")

    async def invite(self):
        return self._arena.livekit.url, self._token(self._room, "caller").to_jwt(), self._room


class Ours(Contender):
    """Every worker of an installation takes any of its jobs, so of two with other settings, one is held back."""

    def __init__(self, name, arena, speech_options=None, holds=False, minds_cpu=False, **variables):
        super().__init__(name, arena, **variables)
        # A reply is timed by its first sound, which must not be the holding phrase.
        self._holding = {} if holds else {"VOICE_AGENT_HOLDING_PHRASE_SECONDS": "3600"}
        self._speech_options = speech_options or {}
        if not minds_cpu:
            # Like the peers, it takes every call.
            self._variables["VOICE_AGENT_WORKER_CPU_PERCENT"] = "off"

    async def start(self):
        await self._spawn(
            sys.executable,
            *("-m", "voice_agent", "worker", "--no-start"),
            VOICE_AGENT_WORKER_PORT="0",
            VOICE_AGENT_WORKER_SESSIONS="100",
            VOICE_AGENT_IDLE_SECONDS="3600",
            VOICE_AGENT_RECONNECT_SECONDS="1",
            VOICE_AGENT_DAILY_TOKENS="1000000000",
            **self._holding,
        )

    def hold_back(self):
        """It keeps the calls that it has, and takes no more."""
        self._child.terminate()

    async def stop(self):
        """A killed worker's sessions would be analysed as failures, with chat requests that count against ours."""
        if self._child and self._child.returncode is None:
            self._child.send_signal(signal.SIGINT)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._child.wait(), _STOP_SECONDS)
        await super().stop()

    async def requests(self):
        """With the replies that its latest call has made without waiting for recall."""
        async with self._arena.database.account(self._arena.account_id) as scope:
            late = await scope.connection.fetchval(
                "SELECT count(*) FROM session_errors WHERE session_id = $1 AND stage = 'recall'",
                self.session_id,
            )
        return await super().requests() | {"late": late}

    async def invite(self, agent=None, streams=False):
        arena = self._arena
        agent = agent or await self.on_fixed_models(streams)
        invited = await invitation.invite(arena.database, arena.livekit, agent, arena.settings)
        self.session_id = invited.session_id
        return invited.url, invited.token, invited.room

    async def on_fixed_models(self, streams=False):
        arena = self._arena
        async with arena.database.account(arena.account_id) as scope:
            agent = await agents.find(scope)
            for stage in (Stage.STT, Stage.LLM, Stage.TTS):
                options = self._speech_options if stage is Stage.TTS else {}
                choice = ModelChoice(
                    provider="compatible", model="fixed", url=f"{self._url}/v1", options=options
                )
                agent = await agents.choose_model(scope, agent, stage, choice)
            if streams:
                await secrets.store(scope, addresses.vault(arena.settings), "deepgram", "none")
                choice = ModelChoice(provider="deepgram", options={"base_url": f"{self._url}/v1/listen"})
                agent = await agents.choose_model(scope, agent, Stage.STT, choice)
        return agent

    async def _is_ready(self):
        settings = self._arena.settings
        own = [one for one in processes.running(settings.home, "worker") if one.pid == self._child.pid]
        return bool(own) and await service_specs.is_ready(own[0], settings)
