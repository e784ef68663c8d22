"""The models that an owner chose for an agent, as they are stored."""

from enum import StrEnum

from pydantic import BaseModel, JsonValue


class Stage(StrEnum):
    STT = "stt"
    LLM = "llm"
    TTS = "tts"
    REALTIME = "realtime"
    EMBEDDINGS = "embeddings"
    # A chat model for consolidation, assessment and error analysis. Without one they use `llm`.
    LEARNING = "learning"

    @property
    def served_as(self) -> "Stage":
        return Stage.LLM if self is Stage.LEARNING else self


class ModelChoice(BaseModel, frozen=True):
    # `local`, `openai`, `compatible` (with a URL), or the name of a livekit-agents plugin.
    provider: str
    model: str | None = None
    url: str | None = None
    voice: str | None = None
    language: str | None = None
    # The name of a stored key, never the key.
    key: str | None = None
    options: dict[str, JsonValue] = {}
    # Chosen through the API: it may reach public addresses only, and no file.
    public_only: bool = False
    # Or also those of this machine and its network, where the operator's own account said that it is.
    own_network: bool = False


class StageChoice(BaseModel, frozen=True):
    """A stage with no primary keeps the default one, whatever its fallback."""

    primary: ModelChoice | None = None
    fallback: ModelChoice | None = None
