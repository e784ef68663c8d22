"""Scenarios from their files to their results. One that cannot be played does not stop the others."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import Stage
from knowledge.text import storable
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.client.reachability import check_livekit
from voice_agent.devstack import stack
from voice_agent.devstack.service_specs import USUAL, Service
from voice_agent.models.selection import local_models
from voice_agent.runtime import addresses, user_paths
from voice_agent.runtime.logs import describe
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios import checks, discovery, in_chat, in_room, parser, setup
from voice_agent.scenarios.results import Result, Results
from voice_agent.scenarios.scenario import Mode, Scenario
from voice_agent.scenarios.setup import PreparedScenario


class Suite:
    def __init__(self, settings: Settings, on_result: Callable[[Result], None] = lambda result: None) -> None:
        self._settings = settings
        self._on_result = on_result
        self._done: list[Result] = []
        # Those that were read and have no result yet.
        self.waiting: dict[Path, Scenario] = {}

    @property
    def results(self) -> Results:
        return Results(scenarios=self._done)

    def read(self, paths: Iterable[Path], mode: Mode | None = None) -> None:
        files: dict[Path, Path] = {}
        for path in paths:
            with self._blaming(path):
                for file in discovery.files_in(user_paths.expanded(path)):
                    files.setdefault(file.resolve(), file)
        for file in files.values():
            with self._blaming(file):
                self.waiting[file] = parser.read(file, self._settings, mode)

    async def play(
        self, database: Database, agent: Agent, *, agent_is_chosen: bool = False, start: bool = True
    ) -> None:
        """One after another, so that none slows another down. With `start`, missing services run meanwhile."""
        every = []
        for scenario in list(self.waiting.values()):
            with self._blaming(scenario.path):
                every.append(
                    await setup.prepare(
                        database, self._settings, scenario, agent, agent_is_chosen=agent_is_chosen
                    )
                )
        if every:
            async with self._services(every, start=start):
                for prepared in every:
                    with self._blaming(prepared.scenario.path):
                        self._finish(prepared.scenario.path, await self._play(database, prepared))

    @contextlib.contextmanager
    def failing_all_on_error(self) -> Iterator[None]:
        """For what all scenarios need, such as Postgres: its failure is the result of each that still waits."""
        try:
            yield
        except Exception as error:
            if not self.waiting:
                raise
            for path in list(self.waiting):
                self._give_up(path, error, 0)

    async def _play(self, database: Database, prepared: PreparedScenario) -> Result:
        scenario, settings, began = prepared.scenario, self._settings, time.monotonic()
        if scenario.in_a_room and settings.livekit_url:
            await check_livekit(addresses.running_livekit(settings))
        try:
            async with asyncio.timeout(scenario.timeout_seconds) as deadline:
                played = await (in_room if scenario.in_a_room else in_chat).play(database, settings, prepared)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise UnavailableError(
                f"It was not over after {scenario.timeout_seconds:g} seconds.",
                "Raise its `timeout_seconds`, or run `voice-agent doctor`.",
            ) from None
        result = checks.judge(scenario, played, prepared.names)
        return result.model_copy(update={"seconds": round(time.monotonic() - began, 3)})

    def _services(
        self, every: Sequence[PreparedScenario], *, start: bool
    ) -> contextlib.AbstractAsyncContextManager[None]:
        voices = [{Stage.TTS: (prepared.voice,)} for prepared in every if prepared.voice]
        callers = [prepared.caller_models for prepared in every if prepared.caller_models]
        models = local_models([*(prepared.selection for prepared in every if start), *voices, *callers])
        wanted = [Service.MODELS] if models else []
        if start:
            wanted = (
                list(USUAL)
                if any(prepared.scenario.in_a_room for prepared in every)
                else [*wanted, Service.RUNNER]
            )
        if not wanted:
            return contextlib.nullcontext()
        return stack.ensure_running(self._settings, wanted, models, supervised=True)

    @contextlib.contextmanager
    def _blaming(self, path: Path) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except Exception as error:
            self._give_up(path, error, round(time.monotonic() - began, 3))

    def _give_up(self, path: Path, error: Exception, seconds: float) -> None:
        if isinstance(error, VoiceAgentError):
            why = str(error)
        elif isinstance(error, OSError) and error.filename:
            why = f"{error.filename} cannot be used: {error.strerror}. Check its permissions."
        else:
            why = f"Unexpected {describe(error)}. Run `voice-agent doctor`."
        name = self.waiting[path].name if path in self.waiting else path.stem
        self._finish(
            path, Result(file=storable(str(path)), name=storable(name), error=storable(why), seconds=seconds)
        )

    def _finish(self, path: Path, result: Result) -> None:
        self.waiting.pop(path, None)
        self._done.append(result)
        self._on_result(result)
