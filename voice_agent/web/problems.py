"""The one shape of an error."""

import logging
import re
from enum import StrEnum
from typing import Any

import asyncpg
from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from knowledge.database import DatabaseAwayError, UnconfirmedCommitError
from knowledge.documents import StaleError
from knowledge.learning.targets import ConflictError
from policy.errors import InvalidInputError, NotFoundError, RefusedError, VoiceAgentError

logger = logging.getLogger(__name__)


class ErrorCode(StrEnum):
    UNAUTHENTICATED = "unauthenticated"
    """The request has no valid token, or is made for another member than the one who is signed in."""
    FORBIDDEN = "forbidden"
    """The request is for another host, comes from another site, or is one that staff may not make."""
    NOT_FOUND = "not_found"
    """There is no such route, or the account has no such thing."""
    NOT_ALLOWED = "method_not_allowed"
    """The route has no such method."""
    CONFLICT = "conflict"
    """What it was about has changed since it was read."""
    REFUSED = "refused"
    """A rule or a limit does not allow it."""
    TOO_LARGE = "too_large"
    """The request is too large."""
    INVALID = "invalid"
    """A field is wrong, or unknown to the route."""
    TOO_MANY = "too_many_requests"
    """There were too many requests."""
    INTERNAL = "internal"
    """The server has a bug."""
    UNAVAILABLE = "unavailable"
    """Something that the request needs does not answer."""


STATUSES = dict(zip(ErrorCode, (401, 403, 404, 405, 409, 409, 413, 422, 429, 500, 503), strict=True))
_OF_ERRORS = (
    ((StaleError, ConflictError), ErrorCode.CONFLICT),
    (InvalidInputError, ErrorCode.INVALID),
    (NotFoundError, ErrorCode.NOT_FOUND),
    (RefusedError, ErrorCode.REFUSED),
    (VoiceAgentError, ErrorCode.UNAVAILABLE),
)


class ErrorDetail(BaseModel, frozen=True):
    code: ErrorCode
    message: str
    remedy: str
    current: dict[str, Any] | None = Field(
        None,
        exclude_if=lambda value: value is None,
        description="Of a conflict with `seen`: the record's fields as they are now.",
    )


class Problem(BaseModel, frozen=True):
    error: ErrorDetail


class Rejection(VoiceAgentError):
    """A failure that only HTTP has."""

    def __init__(
        self,
        code: ErrorCode,
        cause: str,
        remedy: str = "",
        headers: dict[str, str] | None = None,
        *,
        current: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(cause, remedy)
        self.code = code
        self.headers = headers
        self.current = current


def invalid(error: ValidationError, where: str) -> InvalidInputError:
    """Without the value, which may be a secret."""
    first = error.errors(include_input=False)[0]
    parts = (
        f"number {part + 1}" if isinstance(part, int) else part.replace("_", " ") for part in first["loc"]
    )
    name = f"The field \u201c{', '.join(parts)[:100]}\u201d" if first["loc"] else where
    if first["type"] == "string_pattern_mismatch":
        return InvalidInputError(f"{name} is empty, or has a character that it cannot have.")
    problem = re.sub(r"^(Input|String|List) should", "It should", first["msg"].removeprefix("Value error, "))
    return InvalidInputError(f"{name} is wrong. {problem[:1].upper()}{problem[1:].rstrip('.')}.")


def response(error: Exception) -> web.Response:
    known = _as_rejection(error)
    detail = ErrorDetail(code=known.code, message=known.cause, remedy=known.remedy, current=known.current)
    problem = Problem(error=detail)
    return web.json_response(
        text=problem.model_dump_json(), status=STATUSES[known.code], headers=known.headers
    )


def _as_rejection(error: Exception) -> Rejection:
    if isinstance(error, Rejection):
        return error
    if isinstance(error, DatabaseAwayError):
        # It may name Postgres's address and user, and checking a stranger's token raises it too.
        logger.warning("%s", error.cause)
        remedy = error.remedy if isinstance(error, UnconfirmedCommitError) else "Try again."
        return Rejection(
            ErrorCode.UNAVAILABLE, "Postgres cannot be used now.", f"{remedy} The server's log says why."
        )
    if isinstance(error, VoiceAgentError):
        code = next(code for kinds, code in _OF_ERRORS if isinstance(error, kinds))
        return Rejection(code, error.cause, error.remedy)
    if isinstance(error, web.HTTPMethodNotAllowed):
        allowed = ", ".join(sorted(error.allowed_methods))
        return Rejection(ErrorCode.NOT_ALLOWED, f"This route takes {allowed}.", headers={"Allow": allowed})
    if isinstance(error, web.HTTPNotFound | web.HTTPForbidden):
        return Rejection(ErrorCode.NOT_FOUND, "There is no such route.", "/api/openapi.json lists them.")
    if isinstance(error, asyncpg.DataError):
        return Rejection(ErrorCode.INVALID, "A value is out of the range that can be stored.")
    if isinstance(error, asyncpg.ForeignKeyViolationError | asyncpg.UniqueViolationError):
        return Rejection(ErrorCode.CONFLICT, "Something else changed this at the same moment.", "Try again.")
    logger.error("A request failed", exc_info=error)
    return Rejection(ErrorCode.INTERNAL, "The server failed.", "Its log says where.")
