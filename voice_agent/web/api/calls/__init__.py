"""The routes behind the console's Calls."""

from voice_agent.web.api.calls import contacts, conversations, history, lines, messages, phone_calls, webhooks
from voice_agent.web.routing import Route

_RESOURCES = (conversations, phone_calls, history, messages, contacts, lines, webhooks)
routes: list[Route] = [route for resource in _RESOURCES for route in resource.routes]
