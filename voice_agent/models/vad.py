"""The voice detector of one session, whose findings others can read without running a second one."""

from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, Future
from typing import Any, ParamSpec, TypeVar, cast

from livekit import rtc
from livekit.agents import inference, vad

P = ParamSpec("P")
T = TypeVar("T")

# Below this, a speaker is taken to have fallen silent.
QUIET_PROBABILITY = 0.35
# Of 32 ms each.
_RESET_WINDOWS = 60


class VoiceDetector(inference.VAD):
    def __init__(self) -> None:
        super().__init__(deactivation_threshold=QUIET_PROBABILITY, executor=_AtOnce())
        self._stream: vad.VADStream | None = None
        # Gets each event before the session does.
        self.listener: Callable[[vad.VADEvent], None] = lambda event: None

    def stream(self) -> vad.VADStream:
        self._stream = super().stream()
        return cast(vad.VADStream, _Overheard(self._stream, self))

    def push_frame(self, frame: rtc.AudioFrame) -> None:
        if self._stream:
            self._stream.push_frame(frame)


class _Overheard:
    def __init__(self, stream: vad.VADStream, detector: VoiceDetector) -> None:
        self._stream = stream
        self._detector = detector

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[vad.VADEvent]:
        async for event in self._stream:
            self._detector.listener(event)
            yield event

    async def aclose(self) -> None:
        if self._detector._stream is self._stream:
            self._detector._stream = None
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
            cast(Any, work).__self__.reset()
        return done
