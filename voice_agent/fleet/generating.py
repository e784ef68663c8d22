"""`ai.llm`: one answer from the agent's chat model or its fallback, within the account's tokens for the day."""

import openai

from knowledge import usage
from knowledge.database import Database
from knowledge.model_choices import ModelChoice
from policy.errors import UnavailableError
from voice_agent.fleet.mounting import Means
from voice_agent.models import endpoints


async def generate(database: Database, means: Means, prompt: str, system: str) -> str:
    async with database.account(means.agent.account_id) as scope:
        await usage.refuse_past(scope, means.keys.settings.daily_tokens)
    failure = ""
    for choice in means.chat_models():
        try:
            return await _ask(database, means, choice, prompt, system)
        except UnavailableError as error:
            failure = str(error)
        except openai.OpenAIError as error:
            # Not its text, which may repeat the key.
            failure = f"The chat model failed ({type(error).__name__})."
    raise UnavailableError(failure)


async def _ask(database: Database, means: Means, choice: ModelChoice, prompt: str, system: str) -> str:
    messages: list[openai.types.chat.ChatCompletionMessageParam] = [{"role": "user", "content": prompt}]
    if system:
        messages.insert(0, {"role": "system", "content": system})
    text, tokens = "", (0, 0)
    async with endpoints.client(choice, means.keys) as client:
        async for chunk in await client.chat.completions.create(
            model=choice.model or "", messages=messages, stream=True, stream_options={"include_usage": True}
        ):
            text += "".join(one.delta.content or "" for one in chunk.choices)
            if chunk.usage:
                tokens = chunk.usage.prompt_tokens, chunk.usage.completion_tokens
    async with database.account(means.agent.account_id) as scope:
        await scope.run("fleet.count_tokens", means.agent.id, choice.provider, choice.model or "", *tokens)
        await usage.warn_near(scope, means.keys.settings.daily_tokens)
    return text.strip()
