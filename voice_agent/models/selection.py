"""Which model serves each stage of an agent: its owner's choice, else OpenAI with a key, else the local one."""

import re
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from knowledge.model_choices import ModelChoice, Stage, StageChoice
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models import openai_models, option_limits, public_choices
from voice_agent.models.keys import COMPATIBLE as COMPATIBLE
from voice_agent.models.keys import LOCAL as LOCAL
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.local import catalog
from voice_agent.runtime.settings import checked_url

PIPELINE = (Stage.STT, Stage.LLM, Stage.TTS)
INSTALL_EXTRA = "Install the `local` extra (`pip install 'voice-agent[local]'`)"

# The default recogniser mishears too much of these languages for a call.
_LARGER_STT, _NEED_LARGER_STT = "whisper-small", frozenset({"es", "fr", "it", "nl", "pt"})

_SECRET_OPTION = re.compile(r"(^|_)(key|secret|token|password)$", re.I)

# For each stage in use, its primary and then its fallback.
Selection = Mapping[Stage, tuple[ModelChoice, ...]]


def select(chosen: Mapping[Stage, StageChoice], keys: Keys) -> Selection:
    """A realtime model, if one is chosen, stands in for the three stages of the pipeline."""
    realtime = chosen.get(Stage.REALTIME, StageChoice()).primary is not None
    selection = {}
    for stage in (*([Stage.REALTIME] if realtime else PIPELINE), Stage.EMBEDDINGS):
        default = ModelChoice(provider=OPENAI if follows_key(stage) and _is_hosted(stage, keys) else LOCAL)
        own = chosen.get(stage, StageChoice())
        selection[stage] = tuple(completed(stage, c) for c in (own.primary or default, own.fallback) if c)
    if (own := chosen.get(Stage.LEARNING, StageChoice())).primary:
        selection[Stage.LEARNING] = tuple(completed(Stage.LLM, c) for c in (own.primary, own.fallback) if c)
    return selection


def _is_hosted(stage: Stage, keys: Keys) -> bool:
    if OPENAI in keys.sealed:
        return True
    # With no local model to fall to, the account is told that it needs a grant, and the installation still starts.
    may_try = keys.is_granted(stage) or not catalog.has_libraries(stage)
    return may_try and bool(keys.settings.openai_api_key or keys.settings.openai_base_url)


def follows_key(stage: Stage) -> bool:
    """Whether OpenAI serves the stage by default once there is a key.

    Memories are never sent to a provider just because a key appeared. The local voice keeps to the words that it
    is given, which OpenAI's has to be checked for, and so it stays wherever it is installed.
    """
    return stage is not Stage.EMBEDDINGS and not (stage is Stage.TTS and catalog.has_libraries(stage))


def local_voice(language: str | None) -> ModelChoice:
    phrases = LANGUAGES.get((language or "")[:2], LANGUAGES["en"])
    return ModelChoice(provider=LOCAL, model=phrases.local_voice)


def pipeline(chosen: Mapping[Stage, StageChoice], keys: Keys) -> Selection:
    """What serves calls and text, also for an agent that talks to its owner with a realtime model."""
    return select({stage: own for stage, own in chosen.items() if stage is not Stage.REALTIME}, keys)


def in_use(chosen: Mapping[Stage, StageChoice], keys: Keys) -> Selection:
    """Beside a realtime model, the pipeline still serves calls and text."""
    return {**pipeline(chosen, keys), **select(chosen, keys)}


def for_the_phone(chosen: Mapping[Stage, StageChoice], keys: Keys, language: str = "en") -> Selection:
    """Always the pipeline, since code has to hear and say things itself; in the line's language."""
    selection = dict(pipeline(chosen, keys))
    if language in _NEED_LARGER_STT:
        own = chosen.get(Stage.STT, StageChoice())
        selection[Stage.STT] = tuple(
            used.model_copy(update={"model": _LARGER_STT})
            if used.provider == LOCAL and not (named and named.model)
            else used
            for used, named in zip(selection[Stage.STT], (own.primary, own.fallback), strict=False)
        )
    return {
        stage: tuple(in_language(stage, choice, language) for choice in choices)
        for stage, choices in selection.items()
    }


def voices_for(selection: Selection, languages: Iterable[str]) -> Selection:
    """What a call with this selection speaks these languages with."""
    choices = (in_language(Stage.TTS, one, code) for code in languages for one in selection[Stage.TTS])
    return {Stage.TTS: tuple(choices)}


def in_language(stage: Stage, choice: ModelChoice, language: str) -> ModelChoice:
    if stage is Stage.TTS and choice.provider == LOCAL:
        same = (choice.model or "").startswith(f"{language}_")
        return choice if same else choice.model_copy(update={"model": local_voice(language).model})
    if stage in (Stage.STT, Stage.TTS) and not (choice.language or "").startswith(language):
        return choice.model_copy(update={"language": language})
    return choice


def for_text(chosen: Mapping[Stage, StageChoice], keys: Keys) -> Selection:
    """The chat model, also for an agent that talks with a realtime one."""
    stages = pipeline(chosen, keys)
    return {stage: stages[stage] for stage in (Stage.LLM, Stage.EMBEDDINGS)}


def for_learning(chosen: Mapping[Stage, StageChoice], keys: Keys) -> Selection:
    stages = pipeline(chosen, keys)
    return {Stage.LLM: stages.get(Stage.LEARNING, stages[Stage.LLM])}


def uses_trial_model(selection: Selection) -> bool:
    choices = selection.get(Stage.LLM, ())
    return any(
        one.provider == LOCAL and not catalog.is_own_file(Stage.LLM, one.model or "") for one in choices
    )


def completed(stage: Stage, choice: ModelChoice) -> ModelChoice:
    """With the provider's default model, if it names none."""
    stage = stage.served_as
    if choice.provider == LOCAL:
        voice = choice.voice if stage is Stage.TTS else None
        return choice.model_copy(update={"model": choice.model or voice or catalog.DEFAULTS[stage]})
    if choice.provider == OPENAI:
        return choice.model_copy(update={"model": choice.model or openai_models.CURRENT[stage][0]})
    return choice


def chats_locally(selection: Selection) -> bool:
    return Stage.LLM in selection and selection[Stage.LLM][0].provider == LOCAL


def label(choice: ModelChoice) -> str:
    return " ".join(filter(None, (choice.provider, choice.model, choice.url and f"at {choice.url}")))


def label_without_url(choice: ModelChoice) -> str:
    """For what any account may read, since the URL may be the operator's."""
    return label(choice.model_copy(update={"url": None}))


def local_models(selections: Iterable[Selection], *, strict: bool = True) -> list[tuple[Stage, str]]:
    """What the local model server must have. Without the libraries, recall makes do with keywords.

    Any other model that lacks them is an error if `strict`, and otherwise left for its sessions to report.
    """
    wanted = dict.fromkeys(
        (stage.served_as, choice.model)
        for selection in selections
        for stage, choices in selection.items()
        for choice in choices
        if choice.provider == LOCAL and choice.model
    )
    if strict and any(
        stage is not Stage.EMBEDDINGS and not catalog.has_libraries(stage) for stage, _ in wanted
    ):
        raise UnavailableError(
            "The local models are needed, and their libraries are not installed.",
            f"{INSTALL_EXTRA}, or set OPENAI_API_KEY and choose no local model.",
        )
    return [(stage, model) for stage, model in wanted if catalog.has_libraries(stage)]


def plugin_names(selections: Iterable[Selection]) -> set[str]:
    providers = {choice.provider for one in selections for choices in one.values() for choice in choices}
    return providers - {LOCAL, OPENAI, COMPATIBLE}


def checked(stage: Stage, choice: ModelChoice, keys: Keys, *, fallback: bool = False) -> ModelChoice:
    """The choice as it is to be stored; InvalidInputError for one that could never work."""
    stage = stage.served_as
    if stage is Stage.EMBEDDINGS and fallback:
        raise InvalidInputError(
            "Embeddings have no fallback model, since two models' vectors cannot be compared.",
            "Recall falls back on keywords by itself.",
        )
    if secret := next(filter(_SECRET_OPTION.search, choice.options), None):
        raise InvalidInputError(
            f"Options are stored and shown as plain text, so {secret} cannot be one.",
            "Store it with `voice-agent key set NAME` and choose it (--key NAME), or put it in the environment.",
        )
    if choice.public_only:
        public_choices.check(choice)
    option_limits.check(stage, choice)
    if choice.key is not None:
        choice = choice.model_copy(update={"key": choice.key.strip().lower()})
        if not keys.source(choice.key or ""):
            # Not repeated here: people paste the key where its name belongs.
            raise InvalidInputError(
                "The key (--key) is the name of a stored key, and none has that name.",
                "Store the key first, with `voice-agent key set NAME`.",
            )
        keys.check_may_have(choice)
    if choice.provider == COMPATIBLE:
        return _checked_compatible(choice)
    if choice.url:
        raise InvalidInputError(f"{choice.provider} takes no URL.", f"Use the provider `{COMPATIBLE}`.")
    if choice.provider == LOCAL:
        if stage is Stage.REALTIME:
            raise InvalidInputError("There is no local realtime model.", "Use the provider `openai`.")
        if choice.model and choice.model.lower().endswith(".gguf"):
            choice = choice.model_copy(update={"model": str(Path(choice.model).expanduser().absolute())})
        catalog.check(stage, completed(stage, choice).model or "")
    elif choice.provider != OPENAI:
        _check_plugin(stage, choice.provider)
    return choice


def _checked_compatible(choice: ModelChoice) -> ModelChoice:
    if not (choice.url and choice.model):
        raise InvalidInputError(
            "An OpenAI-compatible server needs its URL and a model's name.",
            "Give both the model and the URL (--url).",
        )
    try:
        url = checked_url(choice.url.strip(), ("http", "https"), "http://localhost:11434/v1")
    except ValueError as error:
        raise InvalidInputError(f"The URL is wrong: {error}.") from None
    if re.match(r"[^/]*//[^/]*@", url):
        raise InvalidInputError(
            "A URL is stored and shown as plain text, so it cannot hold a password.",
            "Store it with `voice-agent key set NAME` and choose it as the key (--key NAME).",
        )
    return choice.model_copy(update={"url": url})


def _check_plugin(stage: Stage, name: str) -> None:
    if stage is Stage.EMBEDDINGS:
        raise InvalidInputError("Plugins do not embed.", f"Use {LOCAL}, {OPENAI} or {COMPATIBLE}.")
    if not (name.isidentifier() and find_spec(f"livekit.plugins.{name}")):
        raise InvalidInputError(
            f"{name!r} is not {LOCAL}, {OPENAI}, {COMPATIBLE} or an installed livekit-agents plugin.",
            f"For a plugin, run `pip install livekit-plugins-{name.replace('_', '-')}`.",
        )
