"""Deadlines, retries and falling over to the next model, the same for every stage.

The libraries below are told not to retry, so that these are the only times that count.
"""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models.errors import Kind, ModelError, classify
from voice_agent.models.factory import Factory
from voice_agent.models.selection import Selection, label, label_without_url

M = TypeVar("M")
T = TypeVar("T")

_PAUSES = (0.1, 0.5, 1.0)
_STEP_SECONDS = 0.1


@dataclass(frozen=True)
class Notice:
    KIND: ClassVar[str] = "model_failed"
    # The owner gets one notice for each subject.
    subject: str
    text: str


class Observer(Protocol):
    def failed(self, error: ModelError) -> None:
        """An attempt has failed, and another follows."""

    def notify(self, notice: Notice) -> None: ...


class Unobserved:
    """For a request outside any session."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []

    def failed(self, error: ModelError) -> None:
        """If nothing takes over, the error is raised."""

    def notify(self, notice: Notice) -> None:
        self.notices.append(notice)


@dataclass(eq=False)
class Candidate(Generic[M]):
    choice: ModelChoice
    # For how many seconds the models before it must have been failing. It is used at once if they are refused.
    after_seconds: float = 0
    model: M | None = None
    # The latest, until it answers again.
    error: ModelError | None = None
    failures: int = 0
    failing_since: float = math.inf
    retry_at: float = 0
    recovery: "asyncio.Task[None] | None" = None

    @property
    def refused(self) -> bool:
        return self.error is not None and self.error.kind is Kind.REFUSED

    def reset(self) -> None:
        self.error, self.failures, self.failing_since, self.retry_at = None, 0, math.inf, 0


class Failover(Generic[M]):
    def __init__(
        self, stage: Stage, factory: Factory, observer: Observer, selection: Selection | None = None
    ) -> None:
        """The owner's choices are built now, and an automatic fallback when needed. Raises if none can be had.

        They are the factory's, unless a `selection` is given.
        """
        selection = selection or factory.selection
        self.stage = stage
        self._factory = factory
        self._observer = observer
        chosen = [Candidate[M](choice) for choice in selection[stage]]
        others = [Candidate[M](*fallback) for fallback in factory.auto_fallbacks(stage, selection)]
        self.candidates = [*chosen, *others]
        errors = [error for candidate in chosen if (error := self._build(candidate))]
        if len(errors) == len(chosen) and all(self._build(fallback) for fallback in others):
            raise errors[0]
        for candidate in chosen:
            if candidate.error:
                observer.failed(candidate.error)

    @property
    def built(self) -> list[M]:
        return [candidate.model for candidate in self.candidates if candidate.model is not None]

    async def stream(self, request: Callable[[M, ModelChoice], AsyncGenerator[T]]) -> AsyncGenerator[T]:
        """The items of the first model that gives any. Raises ModelError, also if that model then breaks off."""
        give_up_at = time.monotonic() + self._factory.keys.settings.model_outage_seconds
        errors: dict[Candidate[M], ModelError] = {}
        unreported: ModelError | None = None
        while candidate := await self._next(errors, give_up_at):
            if unreported:
                self._observer.failed(unreported)
            if candidate.model is None and self._build(candidate):
                continue
            assert candidate.model is not None
            began, begun = time.monotonic(), False
            try:
                self._factory.check_allowance(self.stage, candidate.model)
                async with contextlib.aclosing(request(candidate.model, candidate.choice)) as items:
                    async for item in items:
                        if not begun:
                            begun = True
                            self._on_answer(candidate, errors, request)
                        yield item
            except Exception as error:
                unreported = errors[candidate] = self.note_failure(candidate, error, began)
                if begun:
                    raise unreported from None
            else:
                if not begun:
                    self._on_answer(candidate, errors, request)
                return
        raise self.exhausted(errors)

    def note_failure(self, candidate: Candidate[M], raised: BaseException, began: float) -> ModelError:
        error = classify(raised, self.stage, candidate.choice, self._factory.key_of(candidate.choice))
        if error.kind is not Kind.BAD_REQUEST:
            pause = max(error.retry_after or 0, _PAUSES[min(candidate.failures, len(_PAUSES) - 1)])
            candidate.error, candidate.retry_at = error, time.monotonic() + pause
            candidate.failing_since = min(candidate.failing_since, began)
            candidate.failures += 1
        return error

    def exhausted(self, errors: dict[Candidate[M], ModelError]) -> ModelError:
        """The error that says best why nothing answered."""
        known = [error for one in self.candidates if (error := errors.get(one) or one.error)]
        if known[0].kind is Kind.REFUSED:
            self.announce(known[0], None)
        return next((error for error in known if error.kind is not Kind.REFUSED), known[0])

    def announce(self, error: ModelError, instead: ModelChoice | None) -> None:
        """Once a month for a model that is refused, and once a day for one that is away."""
        refused = error.kind is Kind.REFUSED
        period = f"{datetime.now(UTC):%Y-%m}" if refused else f"{datetime.now(UTC):%Y-%m-%d}"
        outcome = (
            f"{label_without_url(instead)} was used in its place." if instead else "No other model took over."
        )
        remedy = f"Run `voice-agent doctor`, or choose another with `voice-agent model set {self.stage}`."
        text = f"The {self.stage} model {label_without_url(error.choice)} {error.problem} {outcome} {remedy}"
        subject = f"{self.stage} {label(error.choice)} {period} {instead and label_without_url(instead)}"
        self._observer.notify(Notice(subject, text))

    def build_fallbacks(self) -> None:
        for candidate in self.candidates:
            if candidate.model is None and not candidate.error:
                self._build(candidate)

    def _build(self, candidate: Candidate[M]) -> Exception | None:
        try:
            candidate.model = self._factory.build(self.stage, candidate.choice)
        except Exception as error:
            candidate.error = self.note_failure(candidate, error, time.monotonic())
            candidate.error.kind = Kind.REFUSED
            return error
        return None

    async def _next(self, errors: dict[Candidate[M], ModelError], give_up_at: float) -> Candidate[M] | None:
        """The one that has failed least often, as soon as it may be asked. Each is asked once, however late."""
        while True:
            now, waiting, trouble_since = time.monotonic(), [], -math.inf
            for one in self.candidates:
                rejected = one in errors and errors[one].kind is Kind.BAD_REQUEST
                due = one.retry_at
                if one.after_seconds and trouble_since > -math.inf:
                    due = max(due, trouble_since + one.after_seconds)
                late = due > max(give_up_at, now) or (one in errors and now > give_up_at)
                if not (one.refused or rejected or late):
                    waiting.append((due, one))
                # Another voice may well take a sentence that one has rejected. Another chat model seldom does.
                if not (one.refused or (rejected and self.stage is Stage.TTS)):
                    trouble_since = max(trouble_since, one.failing_since)
            if not waiting:
                return None
            if ready := [one for due, one in waiting if due <= now]:
                return min(ready, key=lambda one: one.failures)
            await asyncio.sleep(min(_STEP_SECONDS, min(due for due, _ in waiting) - now))

    def _on_answer(
        self,
        serving: Candidate[M],
        errors: dict[Candidate[M], ModelError],
        request: Callable[[M, ModelChoice], AsyncGenerator[Any]],
    ) -> None:
        serving.reset()
        passed_over = self.candidates[: self.candidates.index(serving)]
        if passed_over and (error := errors.get(passed_over[0]) or passed_over[0].error):
            self.announce(error, serving.choice)
        for one in passed_over:
            due = one.failures and one not in errors and one.retry_at <= time.monotonic()
            if due and not one.refused and (one.recovery is None or one.recovery.done()):
                one.recovery = self._factory.in_background(self._recover(one, request))

    async def _recover(
        self, candidate: Candidate[M], request: Callable[[M, ModelChoice], AsyncGenerator[Any]]
    ) -> None:
        """The same request again, with nobody waiting for it."""
        assert candidate.model is not None
        began = time.monotonic()
        try:
            self._factory.check_allowance(self.stage, candidate.model)
            async with contextlib.aclosing(request(candidate.model, candidate.choice)) as items:
                await anext(items, None)
        except Exception as error:
            self.note_failure(candidate, error, began)
        else:
            candidate.reset()


async def within(items: AsyncIterator[T], seconds: float) -> AsyncGenerator[T]:
    """Raises TimeoutError if any item takes longer to come."""
    while True:
        try:
            async with asyncio.timeout(seconds):
                item = await anext(items)
        except StopAsyncIteration:
            return
        yield item
