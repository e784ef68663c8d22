"""`ai.llm`: one answer from the agent's chat model or its fallback, within the account's tokens for the day."""

from knowledge import usage
from knowledge.database import Database
from voice_agent.conversation.text_model import ask
from voice_agent.fleet.role_config import RoleConfig
from voice_agent.models import paid_use
from voice_agent.models.keys import Keys
from voice_agent.models.selection import for_text


async def generate(database: Database, config: RoleConfig, prompt: str, system: str) -> str:
    agent = config.agent
    async with database.account(agent.account_id) as scope:
        # Anew, since a role lives long, and a grant of the operator's keys may have been taken back.
        keys = await Keys.load(scope, config.keys.settings)
        await usage.refuse_past(scope, keys.settings.daily_tokens)
        await paid_use.refuse_past_cap(scope, for_text(agent.models, keys))
    answer = await ask(database, agent.account_id, for_text(agent.models, keys), keys, system, prompt)
    async with database.account(agent.account_id) as scope:
        for choice, used in answer.usage:
            tokens = used.prompt_tokens, used.completion_tokens
            await usage.add_role_tokens(scope, agent.id, choice.provider, choice.model or "", *tokens)
        await usage.warn_near(scope, keys.settings.daily_tokens)
    return answer.text
