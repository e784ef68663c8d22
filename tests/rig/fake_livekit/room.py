"""`rtc.Room`: one participant's view of a room, which learns of the others a moment late."""

import asyncio
import uuid
from dataclasses import dataclass, field
from types import SimpleNamespace

from livekit import rtc
from livekit.agents import utils

_CONNECTED, _DISCONNECTED = rtc.ConnectionState.CONN_CONNECTED, rtc.ConnectionState.CONN_DISCONNECTED


@dataclass
class Publication:
    track: object
    source: int
    sid: str
    subscribed: bool = False
    audio_features: tuple = ()
    heard: asyncio.Event = field(default_factory=asyncio.Event)

    async def wait_for_subscription(self):
        await self.heard.wait()


class Participant:
    state = rtc.ParticipantState.PARTICIPANT_STATE_ACTIVE
    disconnect_reason = None
    name = ""
    # A client that reads transcripts from text streams.
    _info = SimpleNamespace(client_protocol=99)

    def __init__(self, identity, kind, attributes):
        self.identity, self.kind, self.attributes = identity, kind, dict(attributes)
        self.sid = f"PA_{uuid.uuid4().hex[:12]}"
        self.track_publications = {}


class TextStream:
    """Both of its ends."""

    def __init__(self, attributes, later):
        self.info = SimpleNamespace(attributes=dict(attributes or {}))
        self._later = later
        self._parts = utils.aio.Chan()

    async def write(self, text):
        self._later(self._parts.send_nowait, str(text))

    async def aclose(self, attributes=None):
        self.info.attributes |= attributes or {}
        self._later(self._parts.close)

    async def read_all(self):
        return "".join([part async for part in self._parts])


class LocalParticipant(Participant):
    def __init__(self, room, identity, kind, attributes, may_set_attributes):
        super().__init__(identity, kind, attributes)
        self.rpc_methods = {}
        # None while anyone may subscribe.
        self.listeners = None
        self._room = room
        self._may_set_attributes = may_set_attributes

    async def set_attributes(self, attributes):
        assert self._may_set_attributes, "the token does not allow it"
        self.attributes |= attributes
        self._tell_others(Room.on_attributes, self.identity, dict(attributes))

    async def publish_track(self, track, options):
        publication = self.track_publications[track.sid] = Publication(track, options.source, track.sid)
        self._tell_others(Room.subscribe, self._room, publication)
        self._room.emit("local_track_published", publication, track)
        return publication

    async def unpublish_track(self, sid):
        del self.track_publications[sid]
        self._tell_others(Room.on_unpublished, self.identity, sid)

    def set_track_subscription_permissions(self, *, allow_all_participants, participant_permissions):
        named = {one.participant_identity for one in participant_permissions}
        self.listeners = None if allow_all_participants else named
        for publication in self.track_publications.values():
            self._tell_others(Room.subscribe, self._room, publication)

    async def publish_dtmf(self, *, code, digit):
        self._tell_others(Room.on_key, self.identity, code, digit)

    async def stream_text(self, *, topic, attributes=None, sender_identity=None):
        stream = TextStream(attributes, self._room.server.later)
        self._tell_others(Room.on_text, topic, stream, sender_identity or self.identity)
        return stream

    async def send_text(self, text, *, topic):
        stream = await self.stream_text(topic=topic)
        await stream.write(text)
        await stream.aclose()

    def register_rpc_method(self, name, handler):
        self.rpc_methods[name] = handler

    def add_rpc_interceptor(self, interceptor):
        """It is for traces, which these rooms do not make."""

    async def perform_rpc(self, *, destination_identity, method, payload, response_timeout=15):
        codes = rtc.RpcError.ErrorCode
        await asyncio.sleep(self._room.server.LATENCY_SECONDS)
        if (other := self._room.members.get(destination_identity)) is None:
            raise rtc.RpcError(codes.RECIPIENT_NOT_FOUND, "Recipient not found")
        if (handler := other.local_participant.rpc_methods.get(method)) is None:
            raise rtc.RpcError(codes.UNSUPPORTED_METHOD, "Method not supported")
        answer = handler(
            rtc.RpcInvocationData(uuid.uuid4().hex, self.identity, payload, response_timeout, method)
        )
        try:
            return await asyncio.wait_for(answer, response_timeout) if asyncio.iscoroutine(answer) else answer
        except TimeoutError:
            raise rtc.RpcError(codes.RESPONSE_TIMEOUT, "Response timeout") from None

    def _tell_others(self, event, *arguments):
        if not self._room.isconnected():
            raise ConnectionError("The room is closed.")
        self._room.tell_others(event, *arguments)


class Room(rtc.EventEmitter):
    # Set while the fake is in place.
    server = None

    def __init__(self):
        super().__init__()
        self.name = self.metadata = ""
        self.remote_participants = {}
        self.connection_state = _DISCONNECTED
        # The server's own list, of every participant's view.
        self.members = {}
        self._text_handlers = {}

    def isconnected(self):
        return self.connection_state == _CONNECTED

    async def connect(self, url, token, options=None):
        await asyncio.sleep(self.server.LATENCY_SECONDS)
        self.server.admit(self, token)

    async def disconnect(self):
        self.leave()
        self.on_closed()

    def register_text_stream_handler(self, topic, handler):
        self._text_handlers[topic] = handler

    def unregister_text_stream_handler(self, topic):
        del self._text_handlers[topic]

    def register_byte_stream_handler(self, topic, handler):
        """Only browsers send audio that way."""

    def unregister_byte_stream_handler(self, topic):
        """As above."""

    def enter(self, name, members, identity, kind, attributes, may_set_attributes):
        self.name, self.members, self.connection_state = name, members, _CONNECTED
        self.local_participant = LocalParticipant(self, identity, kind, attributes, may_set_attributes)
        for other in members.values():
            theirs = other.local_participant
            self.remote_participants[theirs.identity] = Participant(
                theirs.identity, theirs.kind, theirs.attributes
            )
            for publication in theirs.track_publications.values():
                self.server.later(self.subscribe, other, publication)
        members[identity] = self
        self.tell_others(Room.on_joined, identity, kind, dict(attributes))
        self.emit("connection_state_changed", _CONNECTED)

    def leave(self):
        if self in self.members.values():
            del self.members[self.local_participant.identity]
            self.tell_others(Room.on_left, self.local_participant.identity)

    def put_out(self):
        self.leave()
        self.server.later(self.on_closed)

    def tell_others(self, event, *arguments):
        def deliver(other):
            if other.isconnected():
                event(other, *arguments)

        for other in self.members.values():
            if other is not self:
                self.server.later(deliver, other)

    def subscribe(self, publisher, published):
        theirs = publisher.local_participant
        seen = self.remote_participants.get(theirs.identity)
        allowed = theirs.listeners is None or self.local_participant.identity in theirs.listeners
        had = seen and seen.track_publications.get(published.sid)
        if had and not allowed:
            del seen.track_publications[published.sid]
            self.emit("track_unsubscribed", had.track, had, seen)
        elif seen and allowed and not had:
            publication = Publication(published.track, published.source, published.sid, subscribed=True)
            seen.track_publications[publication.sid] = publication
            self.emit("track_published", publication, seen)
            self.emit("track_subscribed", publication.track, publication, seen)
            published.heard.set()
            publisher.emit("local_track_subscribed", published.track)

    def on_joined(self, identity, kind, attributes):
        participant = self.remote_participants[identity] = Participant(identity, kind, attributes)
        self.emit("participant_connected", participant)
        self.emit("participant_active", participant)

    def on_left(self, identity):
        participant = self.remote_participants.pop(identity)
        for publication in participant.track_publications.values():
            self.emit("track_unsubscribed", publication.track, publication, participant)
        self.emit("participant_disconnected", participant)

    def on_unpublished(self, identity, sid):
        participant = self.remote_participants[identity]
        if publication := participant.track_publications.pop(sid, None):
            self.emit("track_unsubscribed", publication.track, publication, participant)
            self.emit("track_unpublished", publication, participant)

    def on_attributes(self, identity, attributes):
        participant = self.remote_participants[identity]
        participant.attributes |= attributes
        self.emit("participant_attributes_changed", attributes, participant)

    def on_key(self, identity, code, digit):
        self.emit("sip_dtmf_received", rtc.SipDTMF(code, digit, self.remote_participants[identity]))

    def on_text(self, topic, stream, sender):
        if handler := self._text_handlers.get(topic):
            handler(stream, sender)

    def on_closed(self):
        if not self.isconnected():
            return
        self.connection_state = _DISCONNECTED
        for participant in self.remote_participants.values():
            for publication in participant.track_publications.values():
                for stream in list(publication.track.source.streams):
                    stream.close()
        self.emit("connection_state_changed", _DISCONNECTED)
        self.emit("disconnected", rtc.DisconnectReason.UNKNOWN_REASON)
