"""One request to one route: admitted, read, run and answered."""

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator
from typing import Any, get_origin
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from knowledge import agents, members
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.client.browser import Entrance
from voice_agent.web import audit_trail, auth, conflicts
from voice_agent.web.editable import EDITABLE
from voice_agent.web.problems import ErrorCode, Rejection, invalid
from voice_agent.web.routing import ACCOUNT, Download, Input, RequestContext, Route

_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_BODY_SECONDS = 60
# A stream's credential is looked at again before each event and this often.
# A comment then keeps proxies from closing it.
_STREAM_SECONDS = 5


async def answer(route: Route, request: web.Request) -> web.StreamResponse:
    call = RequestContext(request, None if route.public else await auth.admit(request))
    if call.signed_in:
        request[ACCOUNT] = call.account_id
        if call.actor.is_staff and not route.staff:
            raise Rejection(ErrorCode.FORBIDDEN, "Only an owner of the account may do this.", "Ask one.")
    arguments = await _arguments(route, call)
    seen = arguments.pop(conflicts.SEEN, None)
    if route.streams:
        return await _stream(call, route, arguments)
    with conflicts.checked(EDITABLE.get(route.name), call, arguments, seen):
        result = await route.function(call, **arguments)
    if isinstance(result, Entrance):
        await _note_room(call, result.room)
    await audit_trail.record(route, call, arguments, result)
    response = _response(result, route.status)
    for name, value in call.cookies.items():
        life = round(call.settings.sign_in_seconds) if value else 0
        secure = auth.is_secure(request, call.settings)
        response.set_cookie(
            name, value or "", max_age=life, path="/api", httponly=True, samesite="Strict", secure=secure
        )
    return response


async def _note_room(ctx: RequestContext, room: str) -> None:
    """So that it can be closed when the member loses their access. If they just have, they get no token."""
    async with ctx.account_database.account(ctx.account_id) as scope:
        await members.lock(scope)
        if (await members.get(scope, ctx.actor.member_id)).role is not ctx.actor.role:
            raise Rejection(ErrorCode.FORBIDDEN, "Your role has just been changed.", "Reload the page.")
        await members.note_room(scope, ctx.actor.member_id, room)


async def _arguments(route: Route, ctx: RequestContext) -> dict[str, Any]:
    request, arguments = ctx.request, dict[str, Any]()
    if any("\0" in part or not _is_unicode(part) for part in (request.path, *request.query.values())):
        raise InvalidInputError("The URL holds a NUL character, or is not UTF-8.")
    for name, kind in route.in_path.items():
        try:
            arguments[name] = kind.validate_strings(request.match_info[name])
        except ValidationError:
            raise NotFoundError(f"There is nothing with that {name}.") from None
    if route.wants_agent:
        async with ctx.scope() as scope:
            arguments["agent"] = await agents.find(scope, arguments.pop("agent_id"))
    try:
        if route.query:
            arguments["query"] = route.query.model_validate(_query(request, route.query))
        if route.body:
            body = await _body(ctx, route.body)
            if route.name in EDITABLE:
                body, arguments[conflicts.SEEN] = _without_seen(body)
            arguments["body"] = route.body.model_validate_json(body)
    except ValidationError as error:
        raise invalid(error, "The body") from None
    return arguments


def _without_seen(body: bytes) -> tuple[bytes, object]:
    try:
        fields = from_json(body, allow_inf_nan=False)
    except ValueError:
        return body, None  # the body's model says what is wrong
    if not isinstance(fields, dict) or conflicts.SEEN not in fields:
        return body, None
    seen = fields.pop(conflicts.SEEN)
    return to_json(fields), seen


def _is_unicode(text: str) -> bool:
    return text.encode(errors="replace").decode() == text


def _query(request: web.Request, model: type[BaseModel]) -> dict[str, Any]:
    lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}
    return {
        name: request.query.getall(name) if name in lists else value
        for name, value in request.query.items()
        if name not in (auth.FOR_MEMBER, auth.BROWSER_KEY)
    }


async def _body(ctx: RequestContext, model: type[BaseModel]) -> bytes:
    usual = ctx.settings.request_bytes
    most = model.most_bytes(ctx.settings) if issubclass(model, Input) else usual
    request = ctx.request if most == usual else ctx.request.clone(client_max_size=most)
    too_large = Rejection(
        ErrorCode.TOO_LARGE,
        f"The request is over {most:,} bytes.",
        f"Send less, or raise VOICE_AGENT_{'REQUEST' if most == usual else 'DOCUMENT'}_BYTES.",
    )
    if (request.content_length or 0) > most:
        raise too_large
    if request.content_type != "application/json":
        raise InvalidInputError("The body is not marked as JSON.", "Send Content-Type: application/json.")
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (TimeoutError, web.RequestPayloadError, ConnectionError):
        raise InvalidInputError("The body did not arrive whole.") from None
    if b"\\u0000" in body and _NUL.search(body):
        raise InvalidInputError("The body holds a NUL character, which cannot be stored.")
    return body.removeprefix(b"\xef\xbb\xbf")


def _response(result: BaseModel | Download | None, status: int) -> web.Response:
    if result is None:
        return web.Response(status=204)
    if isinstance(result, BaseModel):
        return web.json_response(text=result.model_dump_json(), status=status)
    headers = {"Content-Type": result.media_type}
    if result.file_name:
        headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(result.file_name, safe='')}"
    return web.Response(body=result.content, headers=headers)


async def _stream(ctx: RequestContext, route: Route, arguments: dict[str, Any]) -> web.StreamResponse:
    """The first event is awaited before the headers go, so that a refusal can still be a status."""
    request = ctx.request
    events: AsyncGenerator[BaseModel] = route.function(ctx, **arguments)
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})

    async def admitted() -> bool:
        now = await auth.credential_of(request)
        return now is not None and now.role is ctx.actor.role

    async def send(first: BaseModel) -> None:
        await response.write(f"data: {first.model_dump_json()}\n\n".encode())
        async for event in events:
            if not await admitted():
                return
            await response.write(f"data: {event.model_dump_json()}\n\n".encode())

    async def while_admitted() -> None:
        while await admitted():
            await response.write(b": still here\n\n")
            await asyncio.sleep(_STREAM_SECONDS)

    async with contextlib.aclosing(events):
        first = await anext(events)
        await audit_trail.record(route, ctx, arguments, None)
        try:
            await response.prepare(request)
        except ConnectionError:
            return response  # the client has left already
        tasks = [asyncio.create_task(send(first)), asyncio.create_task(while_admitted())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            # Whatever ended it, the client connects again, and is then told.
            await asyncio.gather(*tasks, return_exceptions=True)
    return response
