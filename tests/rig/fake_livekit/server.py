"""The server and one worker: tokens, dispatches, the HTTP API, and each job as a task of this process."""

import asyncio
import contextlib
import contextvars
import secrets
import uuid
from collections import deque
from types import SimpleNamespace
from unittest import mock

from aiohttp import web
from livekit import api, rtc
from livekit.agents import utils

from tests.rig.fake_livekit.audio import AudioSource, AudioStream, AudioTrack
from tests.rig.fake_livekit.room import Room
from voice_agent.worker import job

_KINDS = rtc.ParticipantKind
_REQUESTS = {
    "CreateRoom": api.CreateRoomRequest,
    "DeleteRoom": api.DeleteRoomRequest,
    "ListRooms": api.ListRoomsRequest,
    "ListParticipants": api.ListParticipantsRequest,
    "RemoveParticipant": api.RoomParticipantIdentity,
    "SendData": api.SendDataRequest,
    "CreateDispatch": api.CreateAgentDispatchRequest,
    "ListDispatch": api.ListAgentDispatchRequest,
}


class JobContext:
    def __init__(self, server, room_name, metadata):
        self.job = SimpleNamespace(id=uuid.uuid4().hex, metadata=metadata, room=api.Room(name=room_name))
        self.proc = SimpleNamespace(userdata={"settings": server.settings})
        self.room = Room()
        self._server = server
        self._over = asyncio.Event()
        self.room.on("disconnected", lambda _: self.shutdown())

    async def run(self):
        server = self._server
        async with utils.http_context.open() as http:
            self.api = api.LiveKitAPI(server.url, server.key, server.secret, session=http)
            await job.enter(self)
            await self._over.wait()
            await job.finish(self)
            await self.room.disconnect()

    async def connect(self, auto_subscribe):
        await asyncio.sleep(self._server.LATENCY_SECONDS)
        name = self.job.room.name
        members = self._server.open(name).members
        self.room.enter(name, members, f"agent-{self.job.id}", _KINDS.PARTICIPANT_KIND_AGENT, {}, True)

    async def wait_for_participant(self, **wanted):
        return await utils.wait_for_participant(self.room, **wanted)

    def shutdown(self):
        self._over.set()


class FakeLiveKit:
    LATENCY_SECONDS = 0.005

    def __init__(self, agent_name):
        self.key, self.secret = "key", secrets.token_hex(16)
        # Of the jobs that start from now on.
        self.settings = None
        self._agent_name = agent_name
        self._rooms = {}
        self._jobs = {}
        self._in_flight = deque()
        self._stack = contextlib.AsyncExitStack()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/twirp/livekit.{service}/{method}", self._answer)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"ws://127.0.0.1:{runner.addresses[0][1]}"
        fakes = {
            "Room": Room,
            "AudioSource": AudioSource,
            "AudioStream": AudioStream,
            "LocalAudioTrack": AudioTrack,
        }
        self._stack.enter_context(mock.patch.multiple(rtc, **fakes))
        self._stack.enter_context(mock.patch.object(Room, "server", self))
        return self

    async def __aexit__(self, *_):
        async with self._stack:
            await self.stop_jobs()

    async def stop_jobs(self):
        """As a worker that is interrupted does."""
        for context in self._jobs:
            context.shutdown()
        await asyncio.gather(*self._jobs.values())

    def later(self, deliver, *arguments):
        """In order, which timers with the same time do not keep."""
        self._in_flight.append(lambda: deliver(*arguments))
        asyncio.get_running_loop().call_later(self.LATENCY_SECONDS, lambda: self._in_flight.popleft()())

    def open(self, name, most=0, dispatches=()):
        """A token's dispatches are made only when its room is created."""
        if name not in self._rooms:
            self._rooms[name] = SimpleNamespace(members={}, most=most, dispatches=[])
            for dispatch in dispatches:
                self._dispatch(name, dispatch)
        return self._rooms[name]

    def admit(self, view, token):
        claims = api.TokenVerifier(self.key, self.secret).verify(token)
        config = claims.room_config or api.RoomConfiguration()
        room = self.open(claims.video.room, config.max_participants, config.agents)
        if earlier := room.members.get(claims.identity):
            earlier.put_out()
        people = [
            one
            for one in room.members.values()
            if one.local_participant.kind != _KINDS.PARTICIPANT_KIND_AGENT
        ]
        full = claims.kind != "agent" and 0 < room.most <= len(people)
        if not claims.video.room_join or full:
            raise rtc.ConnectError("The room is full, or the token is not for joining.")
        kind = _KINDS.Value(f"PARTICIPANT_KIND_{(claims.kind or 'standard').upper()}")
        attributes, may_set = claims.attributes or {}, claims.video.can_update_own_metadata
        view.enter(claims.video.room, room.members, claims.identity, kind, attributes, may_set)

    def _dispatch(self, name, asked):
        made = api.AgentDispatch(room=name, agent_name=asked.agent_name, metadata=asked.metadata)
        self._rooms[name].dispatches.append(made)
        if asked.agent_name == self._agent_name:
            context = JobContext(self, name, asked.metadata)
            made.state.jobs.add(id=context.job.id)
            self._jobs[context] = asyncio.create_task(context.run(), context=contextvars.Context())
        return made

    async def _answer(self, request):
        api.TokenVerifier(self.key, self.secret).verify(
            request.headers["Authorization"].removeprefix("Bearer ")
        )
        if request.match_info["service"] == "SIP":
            return web.json_response({"code": "internal", "msg": "sip not connected"}, status=500)
        method = request.match_info["method"]
        try:
            answer = self._do(method, _REQUESTS[method].FromString(await request.read()))
        except KeyError:
            assert method in _REQUESTS, f"The fake has no {method}."
            return web.json_response({"code": "not_found", "msg": "it does not exist"}, status=404)
        return web.Response(body=answer.SerializeToString(), content_type="application/protobuf")

    def _do(self, method, asked):
        match method:
            case "CreateRoom":
                self.open(asked.name, asked.max_participants, asked.agents)
                return api.Room(name=asked.name)
            case "DeleteRoom":
                for view in list(self._rooms.pop(asked.room).members.values()):
                    view.put_out()
                return api.DeleteRoomResponse()
            case "ListRooms":
                names = [name for name in self._rooms if name in asked.names or not asked.names]
                return api.ListRoomsResponse(rooms=[api.Room(name=name) for name in names])
            case "ListParticipants":
                views = self._rooms[asked.room].members.values() if asked.room in self._rooms else ()
                present = [view.local_participant for view in views]
                kinds = [_KINDS.Name(one.kind).removeprefix("PARTICIPANT_KIND_") for one in present]
                return api.ListParticipantsResponse(
                    participants=[
                        api.ParticipantInfo(identity=one.identity, kind=kind)
                        for one, kind in zip(present, kinds, strict=True)
                    ]
                )
            case "RemoveParticipant":
                self._rooms[asked.room].members[asked.identity].put_out()
                return api.RemoveParticipantResponse()
            case "SendData":
                packet = rtc.DataPacket(asked.data, asked.kind, None, asked.topic)
                for view in self._rooms[asked.room].members.values():
                    self.later(view.emit, "data_received", packet)
                return api.SendDataResponse()
            case "CreateDispatch":
                self.open(asked.room)
                return self._dispatch(asked.room, asked)
            case "ListDispatch":
                return api.ListAgentDispatchResponse(agent_dispatches=self._rooms[asked.room].dispatches)
