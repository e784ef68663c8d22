"""The owner's work on a line's variables, and on the hook that supplies them."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from knowledge import agents
from knowledge.calls import Direction
from knowledge.database import Database
from knowledge.lines import Line
from knowledge.start_hooks import StartHook
from policy import variables
from policy.errors import InvalidInputError, NotFoundError, UnavailableError
from telephony import line_settings, numbers
from voice_agent.conversation import start_hook
from voice_agent.conversation.variables import Variables
from voice_agent.runtime import addresses, public_urls
from voice_agent.runtime.settings import Settings, checked_url
from voice_agent.services.lines import Change, PhoneLines

_NO_HOOK = ("This line has no hook.", "Give it one with `voice-agent variable set --hook URL`.")


class Shown(BaseModel, frozen=True):
    """A line's variables, as `variable show` prints them."""

    line_id: UUID
    number: str
    defaults: dict[str, str]
    deadline_seconds: float
    hook: str | None = Field(description="Its host alone, since the rest may hold a key.")
    new_secret: str | None = Field(None, description="What the hook's requests are signed with. Shown once.")
    remarks: list[str]


class HookTried(BaseModel, frozen=True):
    """What a call would get, as `variable test` prints it."""

    problem: str | None = Field(description="Why the defaults would stand.")
    milliseconds: int
    supplied: dict[str, object]
    greeting: str


class VariablesChange(NamedTuple):
    """What is None stays as it is. An empty `hook` removes it."""

    defaults: Mapping[str, str] = {}
    remove: Sequence[str] = ()
    hook: str | None = None
    deadline_seconds: float | None = None
    new_secret: bool = False


def shown(settings: Settings, line: Line, new_secret: str | None = None) -> Shown:
    options, hook = line.options, line.opened(addresses.vault(settings)).start_hook
    named = variables.named_in(f"{options.greeting} {options.persona}")
    return Shown(
        line_id=line.id,
        number=line.number,
        hook=urlsplit(hook.url).hostname,
        new_secret=new_secret,
        remarks=[
            f"{{{{{name}}}}} in the greeting or the persona stays as it is written, since {name} has no default."
            for name in named
            if name not in options.variables.defaults
        ],
        **dict(options.variables),
    )


async def change(
    database: Database, settings: Settings, line: Line, given: VariablesChange, *, operator: bool
) -> Shown:
    stored, old = line.options.variables, line.opened(addresses.vault(settings)).start_hook
    if unknown := [name for name in given.remove if name not in stored.defaults]:
        raise NotFoundError(
            f"The line has no variable {unknown[0][:40]}.", "`voice-agent variable show` lists them."
        )
    kept = {name: value for name, value in stored.defaults.items() if name not in given.remove}
    options = {
        "defaults": variables.checked(kept | dict(given.defaults)),
        "deadline_seconds": stored.deadline_seconds
        if given.deadline_seconds is None
        else given.deadline_seconds,
    }
    hook = await _hook_after(old, given, operator=operator)
    async with database.account(line.account_id) as scope:
        agent = await agents.find(scope, line.agent_id)
    saved = await PhoneLines(database, settings, agent, operator=operator).save(
        line.number, Change({"variables": options}, start_hook=None if hook == old else hook)
    )
    return shown(settings, saved.line, hook.secret if hook.secret not in ("", old.secret) else None)


async def try_hook(settings: Settings, line: Line, caller: str | None, *, operator: bool) -> HookTried:
    """The request that a call from this number would make, marked as a test."""
    if not (hook := line.opened(addresses.vault(settings)).start_hook).url:
        raise InvalidInputError(*_NO_HOOK)
    if not (operator or hook.public_only):
        raise InvalidInputError(
            "The operator set this hook.", "They test it with `voice-agent variable test`."
        )
    withheld = not caller or numbers.is_withheld(caller)
    number = None if withheld else numbers.e164(caller or "", numbers.region_of(line.number))
    call = start_hook.CallStart(
        session_id=uuid4(), direction=Direction.INBOUND, line_number=line.number, number=number, is_test=True
    )
    values, began, problem = Variables(line.options.variables.defaults), time.monotonic(), None
    try:
        values.supply(supplied := await start_hook.ask(hook, call, line.options.variables.deadline_seconds))
    except (UnavailableError, InvalidInputError) as error:
        supplied, problem = {}, str(error)
    return HookTried(
        problem=problem,
        milliseconds=round(1000 * (time.monotonic() - began)),
        supplied=dict(supplied),
        greeting=values.spoken(line.options.greeting),
    )


async def _hook_after(hook: StartHook, given: VariablesChange, *, operator: bool) -> StartHook:
    if given.hook is not None and not given.hook.strip():
        hook = StartHook()
    elif given.hook is not None:
        try:
            checked_url(url := given.hook.strip(), ("http", "https"), "https://example.com/call-start")
        except ValueError as error:
            raise InvalidInputError(f"The hook's address is wrong: {error}.") from None
        if not operator:
            await public_urls.check(url)
        secret = hook.secret or line_settings.new_signing_secret()
        hook = hook.model_copy(update={"url": url, "secret": secret, "public_only": not operator})
    if not given.new_secret:
        return hook
    if not hook.url:
        raise InvalidInputError(*_NO_HOOK)
    until = datetime.now(UTC) + timedelta(days=1)
    return hook.model_copy(
        update={
            "secret": line_settings.new_signing_secret(),
            "old_secret": hook.secret,
            "old_secret_until": until,
        }
    )
