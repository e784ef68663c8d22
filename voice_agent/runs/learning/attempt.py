"""What every learning run has: its agent, its model, the day's budget, and one transaction for all its effects."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from livekit.agents import llm
from pydantic import BaseModel, ValidationError

from knowledge import runs, usage
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.journal.recorder import Recorder
from knowledge.learning import preferences
from knowledge.model_choices import Stage
from knowledge.runs import Run
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.conversation.text_model import TextModel
from voice_agent.models import paid_use
from voice_agent.models.errors import ModelError
from voice_agent.models.keys import Keys
from voice_agent.models.selection import LOCAL, Selection, for_learning, uses_trial_model
from voice_agent.runs.errors import Skipped
from voice_agent.runtime.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)

UNCHANGED = "Nothing was changed."
_ANSWER_CHARACTERS = 100_000
_LOCAL_TOKENS = 1024
_WRAPPING = re.compile(r"\A\s*(?:```(?:json)?)?|```\s*\Z", re.I)


@dataclass
class Attempt:
    database: Database
    settings: Settings
    run: Run
    recorder: Recorder
    agent: Agent
    keys: Keys

    def scope(self) -> contextlib.AbstractAsyncContextManager[Scope]:
        return self.database.account(self.run.account_id)

    @property
    def selection(self) -> Selection:
        return for_learning(self.agent.models, self.keys)

    @property
    def is_local(self) -> bool:
        return all(choice.provider == LOCAL for choice in self.selection[Stage.LLM])

    def skip_if_trial(self, selection: Selection, stage: Stage) -> None:
        if uses_trial_model(selection):
            raise Skipped(
                "There is no model for it: the local trial model is too small.",
                f"Choose one with `voice-agent model set {stage}`.",
            )

    def writer(self, selection: Selection) -> TextModel:
        try:
            return TextModel(selection, self.keys, self.recorder, explained=False)
        except (UnavailableError, InvalidInputError) as error:
            raise Skipped(f"There is no model for it. {error.cause}", error.remedy) from None

    async def spend(self) -> None:
        """Before each request to the model."""
        most = self.settings.daily_learning_calls
        async with self.scope() as scope:
            try:
                await usage.refuse_past(scope, self.settings.daily_tokens)
                await paid_use.refuse_past_cap(scope, self.selection)
            except RefusedError as error:
                raise Skipped(error.cause, error.remedy) from None
            if not await preferences.spend(scope, most):
                raise Skipped(
                    f"The day's budget of {most} model requests for learning is spent.",
                    "Wait until tomorrow, or raise VOICE_AGENT_DAILY_LEARNING_CALLS.",
                )

    async def ask(self, instructions: str, material: str, shape: type[Shape]) -> Shape:
        async with contextlib.aclosing(self.writer(self.selection)) as writer:
            await self.spend()
            return await self.answer(writer, [("system", instructions), ("user", material)], shape)

    async def answer(
        self, writer: TextModel, messages: Sequence[tuple[llm.ChatRole, str]], shape: type[Shape]
    ) -> Shape:
        """No error quotes the answer, which repeats what the model was shown."""
        options: dict[str, Any] = {}
        if self.is_local:
            schema = {"name": "answer", "schema": shape.model_json_schema()}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
            options["max_completion_tokens"] = _LOCAL_TOKENS
        try:
            text = await writer.model.text(messages, _ANSWER_CHARACTERS, **options)
        except ModelError as error:
            raise error.for_session(explained=False) from None
        if len(text) > _ANSWER_CHARACTERS:
            raise UnavailableError("The model's answer has no end.", UNCHANGED)
        if not (text := _WRAPPING.sub("", text).strip()):
            raise UnavailableError("The model's answer was empty.", UNCHANGED)
        try:
            return shape.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the whole"
            raise UnavailableError(
                f"The model's answer was malformed ({where}: {first['type']}).", UNCHANGED
            ) from None

    async def conclude(self, effects: Callable[[Scope], Awaitable[str]]) -> str:
        """The effects and the run's success are stored together, or neither is."""
        async with self.scope() as scope:
            # First, as whoever cancels a run or deletes a conversation takes it.
            await runs.lock(scope)
            output = await effects(scope)
            if not await runs.lock_if_running(scope, self.recorder.session.id):
                raise RefusedError("The run was ended meanwhile.", UNCHANGED)
            await runs.finish(scope, self.recorder.session.id, runs.Status.SUCCEEDED, output, None)
        return output
