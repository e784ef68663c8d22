"""A line's recogniser for a command, with or without a running stack."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from livekit.agents.utils import http_context

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import Stage
from voice_agent.conversation import clips
from voice_agent.devstack import stack
from voice_agent.devstack.service_specs import Service
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, for_the_phone, local_models
from voice_agent.models.stt import Recognizer
from voice_agent.runtime import audio, g711
from voice_agent.runtime.settings import Settings


async def transcribed(
    database: Database, settings: Settings, agent: Agent, language: str, files: Sequence[Path]
) -> list[list[str]]:
    """For each file, the pieces in which a call would get its words."""
    # A file that cannot be read is refused before anything is started for it.
    recordings = [audio.read(file, g711.SAMPLE_RATE, settings.audio_seconds) for file in files]
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
    selection: Selection = {Stage.STT: for_the_phone(agent.models, keys, language)[Stage.STT]}
    models = local_models([selection])
    async with (
        stack.ensure_running(settings, [Service.MODELS] if models else [], models),
        # Plugins of livekit-agents take their HTTP session from there.
        http_context.open(),
        contextlib.aclosing(Factory(selection, keys)) as factory,
    ):
        recognizer = Recognizer(factory, Unobserved())
        return [
            await clips.transcribed(g711.transmitted(samples, clips.SAMPLE_RATE), recognizer)
            for samples in recordings
        ]
