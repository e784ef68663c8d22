"""The records that forms edit, by the name of the route that saves each. conflicts.py checks them."""

from collections.abc import Awaitable, Callable

from knowledge import (
    calendars,
    call_lists,
    chats,
    contacts,
    costs,
    credentials,
    destinations,
    edit_locks,
    inbox,
    lines,
    members,
    memories,
    owner_phone,
    plans,
    pronunciations,
    reference_documents,
    schedules,
    secrets,
)
from knowledge.database import Database
from knowledge.learning import preferences
from knowledge.lines import Line
from policy.errors import NotFoundError
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses
from voice_agent.services import hours, intake, line_variables, overview, policy_matrix
from voice_agent.services.http_tools import HttpTools
from voice_agent.skills import views
from voice_agent.web.api.calls.line_models import LineSettings, LineShown
from voice_agent.web.conflicts import Edit, Editable

_GONE = "It may have been renamed or removed since you opened it."


def _database(edit: Edit) -> Database:
    return edit.ctx.database.within(edit.scope)


async def _stored_line(edit: Edit) -> Line:
    return await edit_locks.line(edit.scope, edit.of("line_id"))


async def _line(edit: Edit) -> object:
    return LineShown.of(await _stored_line(edit), addresses.vault(edit.ctx.settings), None)


async def _hours(edit: Edit) -> object:
    return await hours.shown(_database(edit), await _stored_line(edit))


async def _intake(edit: Edit) -> object:
    return intake.of_line(await _stored_line(edit))


async def _variables(edit: Edit) -> object:
    return line_variables.shown(edit.ctx.settings, await _stored_line(edit))


async def _service(edit: Edit) -> object:
    if service := (await _stored_line(edit)).options.booking.find(edit.of("body").name):
        return service
    raise NotFoundError("The line has no such service.", _GONE)


async def _account(edit: Edit) -> object:
    return await edit_locks.account(edit.scope, edit.ctx.account_id)


async def _agent(edit: Edit) -> object:
    return await edit_locks.agent(edit.scope, edit.of("agent").id)


async def _maxims(edit: Edit) -> object:
    return {"categories": (await edit_locks.agent(edit.scope, edit.of("agent").id)).maxim_categories}


async def _models(edit: Edit) -> object:
    agent = await edit_locks.agent(edit.scope, edit.of("agent").id)
    stages = overview.stages(agent, await Keys.load(edit.scope, edit.ctx.settings))
    return next(one for one in stages if one.stage is edit.of("model_stage"))


async def _grants(edit: Edit) -> object:
    agent, tool = edit.of("agent"), edit.of("body").tool
    await edit_locks.grants(edit.scope, agent.id, tool)
    for row in await policy_matrix.rows(_database(edit), agent):
        if row.tool == tool:
            return row
    raise NotFoundError("There is no such tool.", _GONE)


async def _http_tool(edit: Edit) -> object:
    body, ctx = edit.of("body"), edit.ctx
    await edit_locks.server(edit.scope, body.service)
    tools = HttpTools(_database(edit), ctx.settings, ctx.account_id, operator=False)
    for tool in (await tools.show(await tools.find(body.service))).tools:
        if tool.name == body.tool.name:
            return tool
    raise NotFoundError("The service has no such tool.", _GONE)


async def _cost_cap(edit: Edit) -> object:
    return {"cap": await edit_locks.cost_cap(edit.scope)}


async def _calendar(edit: Edit) -> object:
    await calendars.lock(edit.scope, edit.of("calendar_id"))
    return await calendars.find(edit.scope, edit.of("calendar_id"))


async def _contact(edit: Edit) -> object:
    await edit_locks.contact(edit.scope, edit.of("contact_id"))
    return await contacts.find(edit.scope, str(edit.of("contact_id")))


async def _destination(edit: Edit) -> object:
    await edit_locks.destination(edit.scope, edit.of("destination_id"))
    return await destinations.find(edit.scope, edit.of("destination_id"))


async def _member(edit: Edit) -> object:
    await members.lock(edit.scope)
    return await members.get(edit.scope, edit.of("member_id"))


async def _schedule(edit: Edit) -> object:
    return await schedules.hold(edit.scope, edit.of("schedule_id"))


async def _document(edit: Edit) -> object:
    found = await reference_documents.find(edit.scope, edit.of("agent").id, edit.of("document_id"))
    return await reference_documents.lock(edit.scope, found)


async def _memory(edit: Edit) -> object:
    await edit_locks.memory(edit.scope, edit.of("memory_id"))
    return await memories.find(edit.scope, edit.of("agent").id, edit.of("memory_id"))


async def _skill(edit: Edit) -> object:
    await edit_locks.skill(edit.scope, edit.of("skill_slug"))
    return await views.whole(edit.scope, edit.of("agent"), edit.ctx.settings, edit.of("skill_slug"))


async def _plan(edit: Edit) -> object:
    await edit_locks.plans(edit.scope, edit.of("agent").id)
    return await plans.find(edit.scope, edit.of("agent").id, edit.of("plan_number"))


def _option(name: str) -> Callable[[Edit], Awaitable[object]]:
    async def hold(edit: Edit) -> object:
        return getattr((await _stored_line(edit)).options, name)

    return hold


def _server(parameter: str) -> Callable[[Edit], Awaitable[object]]:
    async def hold(edit: Edit) -> object:
        server = await edit_locks.server_by_id(edit.scope, edit.of(parameter))
        return {"name": server.name, "enabled": server.enabled, "secret_version": server.secret_version}

    return hold


async def _consolidation(edit: Edit) -> object:
    agent = await edit_locks.agent(edit.scope, edit.of("agent").id)
    return await preferences.consolidation(edit.scope, agent.id)


async def _reflection(edit: Edit) -> object:
    agent = await edit_locks.agent(edit.scope, edit.of("agent").id)
    return await preferences.reflection(edit.scope, agent.id)


async def _tool_route(edit: Edit) -> object:
    return {"pinned_to": await edit_locks.route(edit.scope, edit.of("agent").id, edit.of("route_action"))}


async def _price(edit: Edit) -> object:
    await edit_locks.entry(edit.scope, "prices")
    rates = {one.name: one.rates for one in await costs.prices(edit.scope)}
    return {"rates": rates.get(edit.of("body").name.strip().lower())}


async def _pronunciation(edit: Edit) -> object:
    await edit_locks.entry(edit.scope, "pronunciations")
    spoken = {one.written.lower(): one.spoken for one in await pronunciations.every(edit.scope)}
    return {"spoken": spoken.get(" ".join(edit.of("body").written.lower().split()))}


async def _key(edit: Edit) -> object:
    await edit_locks.entry(edit.scope, "keys")
    return {"updated_at": (await secrets.stored_at(edit.scope)).get(secrets.key_name(edit.of("body").name))}


async def _token(edit: Edit) -> object:
    await edit_locks.credential(edit.scope, edit.of("token_id"))
    return await credentials.get(edit.scope, edit.of("token_id"))


async def _owner_phone(edit: Edit) -> object:
    await edit_locks.owner_phone(edit.scope)
    return await owner_phone.access(edit.scope)


async def _booking(edit: Edit) -> object:
    return await edit_locks.booking(edit.scope, edit.of("booking_id"))


async def _inbox_item(edit: Edit) -> object:
    return await inbox.get(edit.scope, edit.of("item_id"), lock=True)


async def _first_line(edit: Edit) -> object:
    await edit_locks.entry(edit.scope, "lines")
    own = (line.id for line in await lines.every(edit.scope) if line.agent_id == edit.of("agent").id)
    return {"line_id": next(own, None)}


async def _chat(edit: Edit) -> object:
    await edit_locks.chat(edit.scope, edit.of("chat_id"))
    return await chats.get(edit.scope, edit.of("chat_id"))


async def _call_list(edit: Edit) -> object:
    return await call_lists.locked(edit.scope, edit.of("list_id"))


def _named(fields: str) -> tuple[str, ...]:
    return tuple(fields.split())


_LINE_OPTIONS = (f"options.{name}" for name in LineSettings.model_fields if name != "webhook")
_DOCUMENT = Editable("document", _document, _named("title audience refresh_hours"))

EDITABLE = {
    "assign_inbox_item": Editable("item", _inbox_item, _named("assigned_to")),
    "change_account": Editable(
        "account", _account, _named("name time_zone phone_number"), saved_as_operator=True
    ),
    "change_agent": Editable("agent", _agent, _named("name description greeting")),
    "change_caller_sms": Editable("line", _option("caller_sms"), _named("mode through per_number per_day")),
    "change_consolidation": Editable("agent", _consolidation, _named("enabled calls retention_days")),
    "change_contact": Editable("contact", _contact, _named("name note numbers blocked")),
    "change_destination": Editable("destination", _destination, _named("name events lines digest_at")),
    "change_grant": Editable("grant", _grants, _named("cells")),
    "change_hours": Editable(
        "line", _hours, _named("weekly time_zone has_own_time_zone holidays closed_greeting")
    ),
    "change_http_service": Editable("service", _server("http_service_id"), _named("name enabled")),
    "change_line": Editable("line", _line, ("agent_id", "webhook_host", *_LINE_OPTIONS)),
    "change_line_transfers": Editable(
        "line", _line, _named("options.transfer_lists options.transfer_order options.listen_in")
    ),
    "change_line_variables": Editable("line", _variables, _named("defaults deadline_seconds hook")),
    "change_member": Editable("member", _member, _named("name role lines")),
    "change_plan": Editable("plan", _plan, _named("objective status priority criteria updated_at")),
    "change_reference_document": _DOCUMENT,
    "change_schedule": Editable(
        "schedule", _schedule, _named("name brief timing call catch_up timeout_seconds destination_id")
    ),
    "change_screening": Editable(
        "line", _option("screening"), _named("ring withheld end_silent_calls end_sales_calls")
    ),
    "change_server": Editable("server", _server("server_id"), _named("name enabled")),
    "change_skill": Editable(
        "skill", _skill, _named("name description body category status audience scope updated_at")
    ),
    "change_tool_route": Editable("route", _tool_route, _named("pinned_to")),
    "change_urgency_rules": Editable("line", _option("urgency"), _named("usual_words repeat_minutes")),
    "choose_model": Editable("model", _models, _named("primary fallback")),
    "connect_calendar": Editable("calendar", _calendar, _named("url username")),
    "edit_memory": Editable(
        "memory",
        _memory,
        _named("text kind audience contacts category shared sensitivity confidence updated_at"),
    ),
    "give_http_secret": Editable("secret", _server("http_service_id"), _named("secret_version")),
    "give_server_key": Editable("key", _server("server_id"), _named("secret_version")),
    "move_booking": Editable("booking", _booking, _named("start")),
    "put_http_tool": Editable("tool", _http_tool, _named("description method url form read_only parameters")),
    "put_service": Editable(
        "service",
        _service,
        _named("minutes buffer_before buffer_after notice_minutes days_ahead step_minutes"),
    ),
    "rename_booking": Editable("booking", _booking, _named("name")),
    "rename_calendar": Editable("calendar", _calendar, _named("name")),
    "rename_call_list": Editable("list", _call_list, _named("name")),
    "rename_chat": Editable("chat", _chat, _named("name")),
    "rename_token": Editable("token", _token, _named("name")),
    "replace_reference_document": _DOCUMENT,
    "set_contact_pin": Editable("PIN", _contact, _named("pin_version")),
    "set_cost_cap": Editable("cap", _cost_cap, _named("cap")),
    "set_intake": Editable("intake", _intake, _named("fields")),
    "set_maxim_categories": Editable("agent", _maxims, _named("categories")),
    "set_owner_pin": Editable("PIN", _owner_phone, _named("pin_version")),
    "set_price": Editable("price", _price, _named("rates")),
    "set_pronunciation": Editable("pronunciation", _pronunciation, _named("spoken")),
    "set_reflection": Editable("agent", _reflection, _named("interval")),
    "set_up_line": Editable("set-up", _first_line, _named("line_id")),
    "store_key": Editable("key", _key, _named("updated_at")),
    "use_calendar": Editable("line", _option("booking"), _named("calendar")),
}
