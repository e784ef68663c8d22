"""What is known of OpenAI's models by their names: the defaults, and when the others shut down."""

import re
from datetime import date
from functools import cache
from importlib.resources import files

from knowledge.model_choices import Stage

# A stage's default, and then what stands in for a model that is gone.
CURRENT = {
    Stage.STT: ("gpt-transcribe",),
    Stage.LLM: ("gpt-6-luna", "gpt-5.6-luna"),
    Stage.TTS: ("gpt-realtime-2.1-mini",),
    Stage.REALTIME: ("gpt-realtime-2.1",),
    Stage.EMBEDDINGS: ("text-embedding-3-small",),
}
REALTIME_VOICES = ("marin", "alloy", "ash", "ballad", "cedar", "coral", "echo", "sage", "shimmer", "verse")

# The SDK has its list of deprecations only as prose, in these files.
_SDK_FILES = (
    "shared/chat_model.py",
    "audio_model.py",
    "audio/speech_model.py",
    "embedding_model.py",
    "realtime/realtime_session_create_request_param.py",
)
_ANNOUNCEMENT = re.compile(r'- ((?:"[^"]+",? ?)+): Announced shutdown date: (\d{4}-\d\d-\d\d)')


def is_realtime(model: str | None) -> bool:
    return (model or "").startswith("gpt-realtime")


def takes_several_languages(model: str | None) -> bool:
    return (model or "").startswith(("gpt-transcribe", "gpt-live-transcribe"))


def version(model: str) -> tuple[int, int]:
    """(6, 1) for gpt-6.1-sol, and (0, 0) for a name that is not of that family."""
    found = re.match(r"gpt-(\d)(?:\.(\d+))?(?:-|$)", model)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def shutdown_date(model: str) -> date | None:
    """As announced when the installed SDK was released. A fine-tuned model goes with its base."""
    return _announced().get(model.split(":")[1] if model.startswith("ft:") else model)


@cache
def _announced() -> dict[str, date]:
    types = files("openai") / "types"
    prose = " ".join(word for name in _SDK_FILES for word in (types / name).read_text("utf-8").split())
    return {
        model: date.fromisoformat(day)
        for models, day in _ANNOUNCEMENT.findall(prose)
        for model in re.findall(r'"([^"]+)"', models)
    }
