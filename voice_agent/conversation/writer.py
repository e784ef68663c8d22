"""A chat model that writes for one session, which is told its usage and its failures."""

from collections.abc import AsyncGenerator, Sequence
from typing import Any

from livekit.agents import NOT_GIVEN, llm

from knowledge.journal.entries import Failure, Usage
from knowledge.journal.recorder import Recorder
from knowledge.model_choices import Stage
from policy.errors import UnavailableError
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection
from voice_agent.models.voice import VoiceModels


class Writer:
    def __init__(self, selection: Selection, keys: Keys, recorder: Recorder) -> None:
        self._recorder = recorder
        self._models = VoiceModels(selection, keys, self._on_failure)
        self._failure = "The chat model failed."
        self._usage: dict[tuple[str, str], Usage] = {}

    async def write(
        self, chat_ctx: llm.ChatContext, tools: Sequence[llm.Tool] = (), **options: Any
    ) -> AsyncGenerator[llm.ChoiceDelta]:
        """Raises livekit-agents' APIError, for which `failure` has words that quote nobody."""
        model, connecting = self._models.llm, self._models.connect_options().llm_conn_options
        assert isinstance(model, llm.LLM)
        async with model.chat(
            chat_ctx=chat_ctx, tools=list(tools), conn_options=connecting, extra_kwargs=options or NOT_GIVEN
        ) as stream:
            async for chunk in stream:
                if chunk.usage:
                    self._count(chunk.usage)
                if chunk.delta:
                    yield chunk.delta

    def failure(self) -> UnavailableError:
        return UnavailableError(f"The llm stage failed. {self._failure}")

    async def aclose(self) -> None:
        await self._models.aclose()

    def _count(self, used: llm.CompletionUsage) -> None:
        provider, model = self._models.served_by(self._models.llm.provider, self._models.llm.model)
        before = self._usage.get((provider, model), Usage(stage=Stage.LLM, provider=provider, model=model))
        more = {
            "input_tokens": before.input_tokens + used.prompt_tokens,
            "output_tokens": before.output_tokens + used.completion_tokens,
        }
        total = self._usage[provider, model] = before.model_copy(update=more)
        self._recorder.record(total)

    def _on_failure(self, stage: Stage, message: str, recovered: bool) -> None:
        if recovered and message != self._failure:
            self._recorder.record(Failure(stage=stage, message=message, recovered=True))
        self._failure = message
