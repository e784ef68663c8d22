"""Models of other livekit-agents plugins, by the plugin's name."""

import importlib
import pkgutil
from importlib.util import find_spec
from typing import Any

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.models.keys import Keys

_CLASSES = {Stage.STT: "STT", Stage.LLM: "LLM", Stage.TTS: "TTS", Stage.REALTIME: "realtime.RealtimeModel"}
# OpenAI is a provider of its own, and the others have no model for a stage.
_NOT_PROVIDERS = {"openai", "silero", "turn_detector", "noise_cancellation"}


def installed() -> list[str]:
    """Without importing any."""
    namespace = find_spec("livekit.plugins")
    folders = namespace.submodule_search_locations if namespace else None
    return sorted({one.name for one in pkgutil.iter_modules(folders or [])} - _NOT_PROVIDERS)


def model_class(stage: Stage, plugin: str) -> Any:
    try:
        found: Any = importlib.import_module(f"livekit.plugins.{plugin}")
    except ImportError as error:
        raise UnavailableError(
            f"The plugin {plugin} cannot be imported ({error}).",
            f"Run `pip install livekit-plugins-{plugin.replace('_', '-')}`.",
        ) from error
    for name in _CLASSES[stage].split("."):
        if (found := getattr(found, name, None)) is None:
            raise InvalidInputError(f"The plugin {plugin} has no {stage} model.", "Choose another provider.")
    return found


def build(stage: Stage, choice: ModelChoice, keys: Keys) -> Any:
    """With no stored key, the plugin reads its own environment variable."""
    key = keys.named_by(choice)
    if key is None and (stored := keys.get(choice.provider)):
        key = stored.get_secret_value()
    given = {"model": choice.model, "voice": choice.voice, "language": choice.language, "api_key": key}
    arguments = {name: value for name, value in given.items() if value is not None} | choice.options
    try:
        return model_class(stage, choice.provider)(**arguments)
    except (TypeError, ValueError) as error:
        said = str(error).replace(key, "[key]") if key else str(error)
        raise InvalidInputError(
            f"The plugin {choice.provider} refused its {stage} settings: {said}.",
            "Change them with `voice-agent model set`, or store its key with `voice-agent key set`.",
        ) from None
