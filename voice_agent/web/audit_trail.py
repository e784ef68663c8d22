"""The audit log's entry for a change that is made through the API. It takes no free text from the request."""

import logging
from collections.abc import Mapping
from enum import Enum
from uuid import UUID

from pydantic import BaseModel

from knowledge import audit
from knowledge.credentials import Kind
from knowledge.database import DatabaseAwayError
from voice_agent.web.routing import RequestContext, Route

logger = logging.getLogger(__name__)

# They have a body, and so are not GET, but change nothing.
ONLY_READING = frozenset(
    {"preview_openapi", "search_documents", "show_person", "speak_in_playground", "try_recall"}
)


async def record(route: Route, ctx: RequestContext, arguments: Mapping[str, object], result: object) -> None:
    name = route.function.__name__
    if route.method == "GET" or name in ONLY_READING or not ctx.signed_in:
        return
    named = {key: value for key, value in arguments.items() if isinstance(value, UUID)}
    if isinstance(made := getattr(result, "id", None), UUID) and made not in named.values():
        named["id"] = made
    details = [ctx.subject] if ctx.subject else _details(named, arguments.get("body"))
    reason = name.replace("_", " ") + (f": {', '.join(details)}" if details else "")
    if ctx.credential.kind is Kind.TOKEN:
        reason += f", with the token {ctx.credential.name}"
    entry = audit.change(ctx.actor, reason).model_copy(
        update={
            "agent_id": getattr(arguments.get("agent"), "id", None),
            "session_id": named.get("session_id"),
        }
    )
    try:
        async with ctx.account_database.account(ctx.account_id) as scope:
            await audit.append(scope, entry)
    except DatabaseAwayError:
        # The change is made, and an error would have its sender make it again.
        logger.error("The audit log lacks that the member %s did %s", ctx.actor.member_id, name)


def _details(named: Mapping[str, UUID], body: object) -> list[str]:
    """Ids, the names of the fields that were given, and those values that are one of a fixed few."""
    details = [f"{key.removesuffix('_id')} {str(value)[:8]}" for key, value in named.items()]
    if isinstance(body, BaseModel):
        for key, value in body:
            if key in body.model_fields_set and key in type(body).model_fields:
                if isinstance(value, bool):
                    details.append(f"{key} {'yes' if value else 'no'}")
                else:
                    details.append(f"{key} {value.value}" if isinstance(value, Enum) else key)
    return [detail.replace("_", " ") for detail in details]
