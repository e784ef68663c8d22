"""Models of other livekit-agents plugins, by the plugin's name.

A plugin registers itself as it is imported, which livekit-agents allows on the main thread only. Outside a
job, its models need `livekit.agents.utils.http_context.open()` around their use.

Any installed plugin can be chosen, with no code of ours. To support one fully:

1. Add a module of the plugin's name here, with an `adapt(arguments)`, and list it in `LISTED`. If the plugin can
   pass over the key that it is given, `adapt` sets `own_credentials`.
2. Add the plugin to the extra `providers` in pyproject.toml, and run `make lock`.
3. Add it to `OWNERS` in tests/models/test_plugins.py, and its key's prefix to tests/rig/providers/server.py.
4. Run `make docs`, which puts the module's docstring into the reference.
"""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import InvalidInputError, UnavailableError, VoiceAgentError
from voice_agent.models import public_choices
from voice_agent.models.keys import Keys
from voice_agent.models.plugins.arguments import Arguments

_CLASSES = {Stage.STT: "STT", Stage.LLM: "LLM", Stage.TTS: "TTS", Stage.REALTIME: "realtime.RealtimeModel"}
# OpenAI is a provider of its own, and the others have no model for a stage.
_NOT_PROVIDERS = {"openai", "silero", "turn_detector", "noise_cancellation"}
# Each has a module here whose `adapt` knows what the plugin's signature does not say. It imports its plugin.
LISTED = ("anthropic", "assemblyai", "azure", "cartesia", "deepgram", "elevenlabs", "google", "groq")


def installed() -> list[str]:
    """Without importing any."""
    namespace = find_spec("livekit.plugins")
    folders = namespace.submodule_search_locations if namespace else None
    return sorted({one.name for one in pkgutil.iter_modules(folders or [])} - _NOT_PROVIDERS)


def model_class(stage: Stage, plugin: str) -> Any:
    remedy = f"Run `pip install livekit-plugins-{plugin.replace('_', '-')}`."
    try:
        found: Any = importlib.import_module(f"livekit.plugins.{plugin}")
        # A plugin may import a part of itself only now, and then names the extra that the part needs.
        remedy = ""
        for name in _CLASSES[stage].split("."):
            if (found := getattr(found, name, None)) is None:
                raise InvalidInputError(
                    f"The plugin {plugin} has no {stage} model.", "Choose another provider."
                )
    except ImportError as error:
        raise UnavailableError(f"The plugin {plugin} cannot be imported ({error}).", remedy) from error
    return found


def build(
    stage: Stage, choice: ModelChoice, keys: Keys, *, strict: bool = False, terms: Sequence[str] = ()
) -> Any:
    """With no stored key, the plugin reads its own environment variable.

    A call brings its line's language, so a model or voice that lacks a language gives way to one that has it, and
    one that takes no language goes without. `strict` refuses instead: it is for a choice that the owner is making.
    """
    arguments = _adapted(stage, choice, keys, strict=strict, terms=terms)
    with _explained(arguments):
        model = arguments.model_class(**arguments.keywords())
    # Here, so that listing the plugins does not import livekit-agents.
    from voice_agent.models.plugins.alignment import drop_alignment  # noqa: PLC0415
    from voice_agent.models.plugins.answer_limits import limit_answers  # noqa: PLC0415

    limit_answers(model)
    if stage is Stage.TTS and not arguments.aligns_text_as_sent:
        drop_alignment(model)
    return model


def needs_operators_keys(stage: Stage, choice: ModelChoice, keys: Keys) -> bool:
    """Whether the plugin would look for credentials by itself, in the environment or on the machine."""
    if keys.source(choice.key or "") == "environment":
        return True
    arguments = _adapted(stage, choice, keys, strict=False, terms=())
    if arguments.own_credentials is not None:
        return not arguments.own_credentials
    # AWS's, for one, passes over a key that comes without its secret, and takes the machine's.
    return arguments.key is None or (choice.provider not in LISTED and not arguments.key_is_enough)


def _adapted(
    stage: Stage, choice: ModelChoice, keys: Keys, *, strict: bool, terms: Sequence[str]
) -> Arguments:
    if choice.public_only:
        public_choices.check(choice)
    stage = stage.served_as
    arguments = Arguments(stage, choice, keys, model_class(stage, choice.provider), strict=strict)
    arguments.terms = list(terms) if stage is Stage.STT else []
    if choice.provider in LISTED:
        with _explained(arguments):
            importlib.import_module(f"{__name__}.{choice.provider}").adapt(arguments)
    return arguments


@contextmanager
def _explained(arguments: Arguments) -> Iterator[None]:
    try:
        yield
    except VoiceAgentError:
        raise
    # An option of the wrong type fails inside a plugin in any way at all.
    except Exception as error:
        said = str(error).replace(arguments.key, "[key]") if arguments.key else str(error)
        raise InvalidInputError(
            f"The plugin {arguments.provider} refused its {arguments.stage} settings: {said.rstrip('.')}.",
            "Change them with `voice-agent model set`, or store its key with `voice-agent key set`.",
        ) from None
