"""A chat model outside any session."""

import contextlib

from livekit.agents import llm
from livekit.agents.utils import http_context

from knowledge.model_choices import Stage
from tests.rig.providers.server import stored
from voice_agent.models.chat_model import ChatModel
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Unobserved
from voice_agent.models.keys import Keys

GET_TIME = {
    "name": "get_time",
    "description": "The time.",
    "parameters": {"type": "object", "properties": {}},
}


def keys_of(home, keys=None, **settings):
    held = stored(home, keys or {})
    return Keys(held.settings.model_copy(update=settings), held.sealed)


class Asked:
    def __init__(self, factory):
        self.observer, self.usage = Unobserved(), []
        self.model = ChatModel(factory, self.observer, lambda choice, used: self.usage.append(used))

    async def deltas(self, *items, **more):
        """A string is a message of the user's."""
        history = [
            llm.ChatMessage(role="user", content=[one]) if isinstance(one, str) else one for one in items
        ]
        return [delta async for delta in self.model.stream(llm.ChatContext(history), [GET_TIME], **more)]

    async def text(self, *items, **more):
        return "".join(delta.text for delta in await self.deltas(*items or ["Hello."], **more))


@contextlib.asynccontextmanager
async def chat_model(keys, *choices):
    async with http_context.open(), contextlib.aclosing(Factory({Stage.LLM: choices}, keys)) as factory:
        yield Asked(factory)
