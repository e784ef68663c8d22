"""The routes behind the console's Calls."""

from voice_agent.web.api.calls import (
    bookings,
    calendars,
    call_backs,
    contacts,
    conversations,
    history,
    hours,
    inbox,
    intake,
    lines,
    messages,
    owner_phone,
    people,
    phone_calls,
    returning,
    screening,
    setup,
    transfers,
    urgency,
    webhooks,
)
from voice_agent.web.routing import Route

_RESOURCES = (
    inbox,
    conversations,
    phone_calls,
    history,
    messages,
    contacts,
    people,
    lines,
    setup,
    screening,
    hours,
    bookings,
    calendars,
    call_backs,
    intake,
    urgency,
    returning,
    owner_phone,
    transfers,
    webhooks,
)
routes: list[Route] = [route for resource in _RESOURCES for route in resource.routes]
