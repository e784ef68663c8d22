"""Turns the RTP payloads of a call, as they arrive, into its audio and keys, in order.

A packet that is in order is never held back, as it would be in a jitter buffer of fixed length.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from telephony.connection import Audio, Key
from telephony.registration.codecs import RATE, Decoder

KEYPAD = "telephone-event"
_KEYS = "0123456789*#ABCD"
_CLOCK = 8000
# Further than this from the number that was due, the sender has begun to count anew.
_WINDOW = 100
_LONGEST_FILL = _CLOCK // 2
# A key that is held down for longer than a packet can say goes on under a new timestamp.
_LONGEST_KEY = 0xF000


@dataclass(frozen=True)
class Packet:
    codec: str
    source: int
    sequence: int
    timestamp: int
    payload: bytes


class Receiver:
    def __init__(self) -> None:
        self._source: int | None = None
        self._due = 0
        self._early: dict[int, Packet] = {}
        self._decoder: Decoder | None = None
        self._last_pcm = b""
        self._next_timestamp: int | None = None
        self._lost = False
        self._presses: deque[tuple[int, int, int]] = deque(maxlen=16)
        self._held_down: int | None = None

    @property
    def is_waiting(self) -> bool:
        """For a packet that later ones have overtaken. `give_up` ends that."""
        return bool(self._early)

    def receive(self, packet: Packet) -> list[Audio | Key]:
        events = []
        if packet.source != self._source or abs(self._ahead(packet.sequence)) > _WINDOW:
            events = self.give_up()
            self._source, self._due, self._next_timestamp = packet.source, packet.sequence, None
        if self._ahead(packet.sequence) >= 0:
            self._early[packet.sequence] = packet
        elif packet.codec == KEYPAD:
            # Late audio is of no use, but a late key is.
            events += self._key(packet)
        return events + self._in_order()

    def give_up(self) -> list[Audio | Key]:
        events = []
        while self._early:
            self._due, self._lost = min(self._early, key=self._ahead), True
            events += self._in_order()
        return events

    def _ahead(self, sequence: int) -> int:
        return (sequence - self._due + 0x8000) % 0x10000 - 0x8000

    def _in_order(self) -> list[Audio | Key]:
        events: list[Audio | Key] = []
        while packet := self._early.pop(self._due, None):
            self._due = (self._due + 1) % 0x10000
            events += self._key(packet) if packet.codec == KEYPAD else [self._audio(packet)]
        return events

    def _audio(self, packet: Packet) -> Audio:
        if not self._decoder or self._decoder.codec != packet.codec:
            self._decoder = Decoder(packet.codec)
        fill = b""
        if self._lost and self._next_timestamp is not None:
            fill = self._fill((packet.timestamp - self._next_timestamp) % 2**32)
        # Each of the codecs has one byte for each tick of the clock.
        self._lost, self._next_timestamp = False, packet.timestamp + len(packet.payload)
        self._last_pcm = self._decoder.decode(packet.payload)
        return Audio(fill + self._last_pcm)

    def _fill(self, ticks: int) -> bytes:
        """The last packet again as it fades out, which breaks a word less than silence does."""
        if ticks > _LONGEST_FILL:
            return b""
        count = ticks * RATE // _CLOCK
        fading = np.clip(1 - np.arange(count) / (0.06 * RATE), 0, 1)
        return bytes((np.resize(np.frombuffer(self._last_pcm, "<i2"), count) * fading).astype("<i2"))

    def _key(self, packet: Packet) -> list[Key]:
        """RFC 4733: every packet of one press has its timestamp, so any one of them is enough."""
        if len(packet.payload) < 4 or (code := packet.payload[0]) >= len(_KEYS):
            return []
        press = (packet.source, packet.timestamp, code)
        is_new = press not in self._presses and code != self._held_down
        if press not in self._presses:
            self._presses.append(press)
        ended, duration = packet.payload[1] & 0x80, int.from_bytes(packet.payload[2:4])
        self._held_down = code if duration >= _LONGEST_KEY and not ended else None
        return [Key(_KEYS[code])] if is_new else []
