"""Which tools a session has a use for, and how many its model can be shown."""

from collections.abc import Sequence

from policy.channels import Channel
from policy.resolution import Inputs
from voice_agent.models.selection import Selection, chats_locally, uses_trial_model
from voice_agent.runtime.settings import Settings
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.builtin.briefings import GET_BRIEFING, SCHEDULE_BRIEFING
from voice_agent.tools.builtin.contacts import FIND_CONTACT
from voice_agent.tools.builtin.memories import CORRECT, FORGET, RECALL, REMEMBER, SEARCH
from voice_agent.tools.builtin.schedules import LIST, SET_REMINDER
from voice_agent.tools.tool import Tool

# As many as the local model's tool router has room for, beside the built-in ones.
_LOCAL_TOOLS = 12
_NO_USE = "this session has no use for it"
_TRIAL_TOOLS = frozenset(
    {"get_time", "end_conversation", SEARCH, RECALL, REMEMBER, CORRECT, FORGET, SET_REMINDER}
)
_TOO_MANY = "the local trial model can choose among few tools: allow this one by name to add it"


def usable(
    inputs: Inputs, own_tools: Sequence[Tool], selection: Selection, channel: Channel | None = None
) -> Inputs:
    handed_over = {tool.name for tool in own_tools}
    unusable = dict.fromkeys(entrypoint_tools.NAMES - handed_over, _NO_USE)
    if is_trial(selection):
        wanted = _TRIAL_TOOLS | unlisted(selection, channel) | {grant.tool for grant in inputs.grants}
        unusable |= {one.tool.name: _TOO_MANY for one in BUILT_IN if one.tool.name not in wanted}
    return inputs._replace(
        tools=[
            facts._replace(unusable=unusable[facts.name]) if facts.name in unusable else facts
            for facts in inputs.tools
        ]
    )


def most_in_prompt(settings: Settings, selection: Selection) -> int:
    return min(settings.prompt_tools, _LOCAL_TOOLS) if chats_locally(selection) else settings.prompt_tools


def unlisted(selection: Selection, channel: Channel | None = None) -> frozenset[str]:
    """Those that code calls in the trial model's place."""
    by_code = {SET_REMINDER, LIST} if channel is Channel.OWNER_PHONE else {SET_REMINDER}
    by_code |= {GET_BRIEFING, SCHEDULE_BRIEFING}
    by_code |= {FIND_CONTACT, *entrypoint_tools.BOOKING, *entrypoint_tools.INBOX}
    return frozenset(by_code if is_trial(selection) else ())


def is_trial(selection: Selection) -> bool:
    return chats_locally(selection) and uses_trial_model(selection)
