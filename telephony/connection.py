"""What a way in gives the gateway: a line's connection to the telephone network, and each call on it.

A registration and a carrier's media stream both have this shape, so one piece of code puts their calls in rooms.
"""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import NoReturn, Protocol


@dataclass(frozen=True)
class Ringing:
    """The telephone that was dialled rings."""


@dataclass(frozen=True)
class Answered:
    """Audio can pass. It follows `answer` on a call in, and the other party's picking up on a call out."""


@dataclass(frozen=True)
class Audio:
    """From the other party: mono 16-bit samples at the call's `sample_rate`, in order, of any length."""

    pcm: bytes


@dataclass(frozen=True)
class Key:
    digit: str


@dataclass(frozen=True)
class Held:
    """The other party has put us on hold, or taken us off it."""

    held: bool


@dataclass(frozen=True)
class Behind:
    """How long audio now takes from `play` until the network says that it was heard."""

    seconds: float


@dataclass(frozen=True)
class Closed:
    # SIP's status code, if a call out was not answered.
    code: int | None = None
    # In the product's own words, with no number or key in it.
    problem: str | None = None


Event = Ringing | Answered | Audio | Key | Held | Behind | Closed


class PhoneCall(Protocol):
    """No method raises because the call is over or the network has failed: `Closed` says that."""

    @property
    def sample_rate(self) -> int:
        """The same for the whole call, in both directions."""

    def events(self) -> AsyncIterator[Event]:
        """For one reader, from the call's beginning. The last is `Closed`."""

    async def answer(self) -> None: ...

    async def play(self, pcm: bytes) -> None:
        """Sends 20 ms of audio at once. The caller keeps the pace."""

    async def clear(self) -> None:
        """Drops audio that was sent and has not been heard."""

    async def press(self, key: str) -> None: ...

    async def transfer(self, target: str, seconds: float) -> bool:
        """Hands the call to a number or a `sip:` address. False leaves it with us, able to go on."""

    async def hang_up(self) -> None:
        """In any state, and any number of times. A call in that was not answered gets a busy signal."""


@dataclass(frozen=True)
class Trouble:
    """What is wrong with a line, in plain words for its owner."""

    # Such as `password`, `unreachable` or `one_way_audio`. There is one notice for each spell of a kind.
    kind: str
    cause: str
    remedy: str


@dataclass(frozen=True)
class Reports:
    """How a connection tells the gateway what happens. None of these waits."""

    # A call in, with the caller's number as the network sent it, or `anonymous`.
    incoming: Callable[[str, PhoneCall], None]
    # None when the line can take calls.
    state: Callable[[Trouble | None], None]
    # After a call that was long enough to tell: None if its audio went both ways.
    audio: Callable[[Trouble | None], None]


class Connection(Protocol):
    async def run(self) -> NoReturn:
        """Keeps the line able to take calls, whatever fails. When cancelled it hangs up and signs off."""

    async def dial(self, target: str, ring_seconds: float, call_seconds: float) -> PhoneCall:
        """Rings a number or a `sip:` address, once. A failure is the call's `Closed`."""
