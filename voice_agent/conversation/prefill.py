"""A local chat model takes up to a minute over its first list of tools, so it reads one before anybody joins."""

import contextlib

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import Stage
from policy.channels import Channel
from policy.errors import VoiceAgentError
from policy.resolution import resolve
from voice_agent.conversation import prompt, tool_selection
from voice_agent.models import endpoints
from voice_agent.models.keys import Keys
from voice_agent.models.selection import chats_locally, select
from voice_agent.runtime.settings import Settings
from voice_agent.tools.catalog import inputs_of
from voice_agent.tools.toolbox import Toolbox

_CHANNEL = Channel.OWNER_VOICE


async def read_ahead(database: Database, settings: Settings, agent: Agent) -> None:
    """The list of an owner without a phone line or a role. A failure is left for a session to report."""
    with contextlib.suppress(VoiceAgentError):
        inputs = await inputs_of(database, agent.account_id, agent.id, _CHANNEL)
        async with database.account(agent.account_id) as scope:
            keys = await Keys.load(scope, settings)
            if not chats_locally(selection := select(agent.models, keys)):
                return
            inputs, most = (
                tool_selection.usable(inputs, (), selection),
                tool_selection.most_in_prompt(settings, selection),
            )
            toolbox = await Toolbox.open(database, scope, settings, resolve(_CHANNEL, inputs), inputs, most)
        toolbox.unlisted = tool_selection.unlisted(selection)
        choice, opening = selection[Stage.LLM][0], prompt.opening(agent, _CHANNEL, (), ())
        async with endpoints.client(choice, keys) as client:
            await endpoints.prefill(client, choice, opening, prompt.greeting(agent), toolbox.definitions())
