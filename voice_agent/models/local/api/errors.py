"""Failures as OpenAI's clients expect them."""

import logging
import traceback
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from policy.errors import InvalidInputError, NotFoundError, VoiceAgentError

logger = logging.getLogger(__name__)


def error_body(status: int, message: str, code: str | None = None) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def describe(error: Exception) -> tuple[int, dict[str, Any]]:
    """The status and the body for a failure."""
    match error:
        case ValidationError():
            problems = (
                f"{'.'.join(map(str, each['loc'])) or 'request'}: {each['msg']}" for each in error.errors()
            )
            return 400, error_body(400, "; ".join(problems))
        case InvalidInputError():
            return 400, error_body(400, str(error))
        case NotFoundError():
            return 404, error_body(404, str(error), "model_not_found")
        case VoiceAgentError():
            return 503, error_body(503, str(error))
        case web.HTTPException():
            return error.status, error_body(error.status, error.reason)
    # Without the exception's text, which may quote what the user said.
    logger.error("%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return 500, error_body(500, f"The local model server failed ({type(error).__name__}). See its log.")


@web.middleware
async def openai_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Exception as error:
        if request.transport is None or request.transport.is_closing():
            return web.Response(status=499, reason="Client Closed Request")
        status, body = describe(error)
        if request.writer.output_size:
            # Part of a success has been sent; only a broken connection can now say that it is incomplete.
            request.transport.abort()
        return web.json_response(body, status=status)
