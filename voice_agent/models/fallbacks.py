"""The models that stand in when those of an agent fail. None sends words to a provider that did not get them before."""

import math
from typing import NamedTuple

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models import openai_models
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import LOCAL, Selection, local_voice

# A change of voice is heard, so a short hitch is waited out.
_VOICE_SECONDS = 2.0


class AutoFallback(NamedTuple):
    choice: ModelChoice
    # For how long the models before it must have been away. Infinity: only when they are gone or refused.
    after_seconds: float


def auto_fallbacks(stage: Stage, selection: Selection, keys: Keys) -> list[AutoFallback]:
    chosen = selection[stage]
    found = [
        AutoFallback(_successor(choice, model), math.inf)
        for choice in [one for one in chosen if one.provider == OPENAI][:1]
        for model in openai_models.CURRENT[stage]
    ]
    if stage is Stage.TTS:
        found += [AutoFallback(voice, _VOICE_SECONDS) for voice in _voices(selection, keys)]
    taken = {(choice.provider, choice.model) for choice in chosen}
    return [fallback for fallback in found if (fallback.choice.provider, fallback.choice.model) not in taken]


def _voices(selection: Selection, keys: Keys) -> list[ModelChoice]:
    first = selection[Stage.TTS][0]
    if all(choice.provider == LOCAL for choice in selection[Stage.TTS]):
        # For a worker without a model server. OpenAI wrote what it is given to say.
        writers = [one for one in selection.get(Stage.LLM, ())[:1] if one.provider == OPENAI]
        return [_successor(one, openai_models.CURRENT[Stage.TTS][0]) for one in writers]
    voice = local_voice(first.language)
    installed = catalog.is_installed(keys.settings.cache, Stage.TTS, voice.model or "")
    return [voice] if installed and catalog.has_libraries(Stage.TTS) else []


def _successor(choice: ModelChoice, model: str) -> ModelChoice:
    """With the same key and server. An option for one model may well be refused by another."""
    voice = choice.voice if choice.voice in openai_models.REALTIME_VOICES else None
    return choice.model_copy(update={"model": model, "voice": voice, "options": {}})
