"""The routes behind the console's Agent and Settings."""

from voice_agent.web.api.agent import (
    account,
    costs,
    documents,
    keys,
    lifecycle,
    manual,
    models,
    notifications,
    profiles,
    pronunciations,
    reflection,
    system,
)

_RESOURCES = (
    profiles,
    models,
    documents,
    reflection,
    lifecycle,
    account,
    notifications,
    costs,
    keys,
    pronunciations,
    system,
    manual,
)
routes = [route for resource in _RESOURCES for route in resource.routes]
