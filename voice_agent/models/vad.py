"""The voice detector of one session, whose findings others can read without running a second one."""

from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, Future
from typing import Any, ParamSpec, TypeVar, cast

from livekit import rtc
from livekit.agents import inference, vad

from voice_agent.models import livekit_internals

P = ParamSpec("P")
T = TypeVar("T")
Listener = Callable[[vad.VADEvent], None]

# Below this, a speaker is taken to have fallen silent.
QUIET_PROBABILITY = 0.35
# Of 32 ms each.
_RESET_WINDOWS = 60


class VoiceDetector(inference.VAD):
    def __init__(self, listener: Listener = lambda event: None) -> None:
        """The listener gets each event before the session does."""
        super().__init__(deactivation_threshold=QUIET_PROBABILITY, executor=_AtOnce())
        self._stream: vad.VADStream | None = None
        self._listener = listener

    def stream(self) -> vad.VADStream:
        self._stream = super().stream()
        return cast(vad.VADStream, _Observed(self._stream, self._listener, self._forget))

    def push_frame(self, frame: rtc.AudioFrame) -> None:
        if self._stream:
            self._stream.push_frame(frame)

    def _forget(self, stream: vad.VADStream) -> None:
        if self._stream is stream:
            self._stream = None


class _Observed:
    def __init__(
        self, stream: vad.VADStream, listener: Listener, on_close: Callable[[vad.VADStream], None]
    ) -> None:
        self._stream = stream
        self._listener = listener
        self._on_close = on_close

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[vad.VADEvent]:
        async for event in self._stream:
            self._listener(event)
            yield event

    async def aclose(self) -> None:
        self._on_close(self._stream)
        await self._stream.aclose()


class _AtOnce(Executor):
    """A window takes 50 microseconds, which is less than handing it to a thread does."""

    _quiet_windows = 0

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """`work` is the model's `predict`."""
        done: Future[T] = Future()
        done.set_result(probability := work(*args, **kwargs))
        self._quiet_windows = self._quiet_windows + 1 if cast(float, probability) < QUIET_PROBABILITY else 0
        # The model adapts to loud speech, and would then miss a soft "yes".
        if self._quiet_windows == _RESET_WINDOWS:
            livekit_internals.reset_vad_model(work)
        return done
