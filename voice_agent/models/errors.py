"""A model's failure, whichever library raised it: what it means for the next request, and how to tell the owner."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai
from livekit.agents import APIError, APIStatusError, APITimeoutError
from pydantic import BaseModel

from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.models.keys import OPENAI
from voice_agent.models.selection import LOCAL, label, label_without_url
from voice_agent.runtime import public_clients

_EXPLANATION_CHARACTERS = 300
_HINTS = {
    401: "it refuses the key",
    402: "check the balance",
    403: "check what its key may do",
    404: "it is gone, or its name or URL is wrong",
    410: "it is gone",
    429: "check the rate limit and the balance",
}
# Providers give these with a status that alone would mean a bad request or a busy server, or with none.
_STATUS_OF_CODE = {
    "invalid_api_key": 401,
    "account_deactivated": 401,
    "insufficient_quota": 402,
    "credit_balance_exhausted": 402,
    "billing_hard_limit_reached": 402,
    "model_not_found": 404,
    "model_decommissioned": 410,
}
_REFUSALS = (401, 402, 403, 404, 410)
_TIMEOUTS = (TimeoutError, APITimeoutError, openai.APITimeoutError, httpx2.TimeoutException)
_DROPPED = (openai.APIError, httpx2.TransportError, aiohttp.ClientError, OSError)
# Whole, or masked as providers repeat them.
_KEY = re.compile(r"\S*\*{3,}\S*|\bsk[-_]\S+|\b(?=[A-Za-z]*\d)[A-Za-z\d]{24,}")


class Kind(Enum):
    # Down, busy or slow: the same request may soon succeed.
    TRANSIENT = auto()
    # This request was rejected, and another may not be.
    BAD_REQUEST = auto()
    # Gone, or refused to this key: no request will succeed.
    REFUSED = auto()


class ModelError(UnavailableError):
    """Its own text holds no speech and no URL. The server's `explanation` may quote the request."""

    def __init__(
        self,
        stage: Stage,
        choice: ModelChoice,
        kind: Kind,
        problem: str,
        explanation: str = "",
        retry_after: float | None = None,
        status: int = 0,
    ) -> None:
        super().__init__(f"{label_without_url(choice)} {problem}")
        self.stage = stage
        self.choice = choice
        self.kind = kind
        self.problem = problem
        self.explanation = explanation
        self.retry_after = retry_after
        self.status = status

    @property
    def advice(self) -> str:
        """Empty where the remedy is another model."""
        own_server = bool(self.choice.url)
        if self.status == 401:
            variable = self.choice.provider == OPENAI and not (own_server or self.choice.key)
            return f"Give it another with {'OPENAI_API_KEY or ' if variable else ''}`voice-agent key set`."
        if self.kind is Kind.TRANSIENT and not self.status:
            where = "its URL" if own_server else "OPENAI_BASE_URL if you set it"
            return "Check the network" + (
                f", and {where}." if own_server or self.choice.provider == OPENAI else "."
            )
        return "See its status, and try again." if self.kind is Kind.TRANSIENT else ""

    def describe(self, *, explained: bool, with_url: bool = False) -> str:
        """`with_url` is for whoever chose the model."""
        cause, said = f"{label(self.choice)} {self.problem}" if with_url else self.cause, self.explanation
        if not with_url and (host := urlsplit(self.choice.url or "").hostname):
            said = re.sub(rf"\S*\b{re.escape(host)}\b\S*", "[address]", said, flags=re.I)
        return f'{cause} It said: "{said[:_EXPLANATION_CHARACTERS]}"' if explained and said else cause

    def for_session(self, *, explained: bool) -> UnavailableError:
        return UnavailableError(f"The {self.stage} stage failed. {self.describe(explained=explained)}")


def classify(error: BaseException, stage: Stage, choice: ModelChoice, key: str | None = None) -> ModelError:
    """`key` is taken out of what the server said."""
    if isinstance(error, ModelError):
        return error
    if refusal := public_clients.refusal_behind(error):
        return ModelError(stage, choice, Kind.REFUSED, f"is not used. {refusal}")
    if isinstance(error, VoiceAgentError):
        return ModelError(stage, choice, Kind.REFUSED, f"cannot be used. {error}")
    if isinstance(error, _TIMEOUTS):
        return ModelError(stage, choice, Kind.TRANSIENT, "did not answer in time.")
    details = _details(getattr(error, "body", None))
    said = str(details.get("message") or (error.message if isinstance(error, APIStatusError) else ""))
    said = _KEY.sub("[key]", " ".join((said.replace(key, "[key]") if key else said).split()))
    status = next(filter(None, map(_status, _chain(error))), 0)
    codes = (str(details.get("code")), str(details.get("type")))
    meant = next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), status)
    if not meant:
        passing = error.retryable if isinstance(error, APIError) else isinstance(error, _DROPPED)
        problem = f"could not be reached, or its answer was unusable ({type(error).__name__})."
        return ModelError(stage, choice, Kind.TRANSIENT if passing else Kind.BAD_REQUEST, problem, said)
    kind = Kind.TRANSIENT if meant >= 500 or meant in (408, 409, 429) else Kind.BAD_REQUEST
    hint = (
        "run `voice-agent model download`" if choice.provider == LOCAL and meant == 404 else _HINTS.get(meant)
    )
    problem = f"answered {status or meant}" + (f": {hint}." if hint else ".")
    return ModelError(
        stage, choice, Kind.REFUSED if meant in _REFUSALS else kind, problem, said, _retry_after(error), meant
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Plugins raise an error of their own in place of their client's, which has the status and the headers."""
    for _ in range(4):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int:
    status = (
        error.status if isinstance(error, aiohttp.ClientResponseError) else getattr(error, "status_code", 0)
    )
    return status if isinstance(status, int) and 400 <= status < 600 else 0


def _details(body: object) -> Mapping[str, object]:
    """The object with the message, which each provider wraps in its own way."""
    if isinstance(body, BaseModel):
        return _details(body.model_dump())
    if isinstance(body, list) and body:
        return _details(body[0])
    if isinstance(body, Mapping):
        inner = body.get("error") or body.get("detail")
        return _details(inner) if inner and "message" not in body else body
    return {"message": body} if isinstance(body, str) else {}


def _retry_after(error: BaseException) -> float | None:
    for link in _chain(error):
        headers = getattr(getattr(link, "response", link), "headers", None) or {}
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
                return float(value) * unit
    return None
