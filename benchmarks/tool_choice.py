"""Whether a local chat model picks the right tool, and answers from a memory or a tool's result.

python -m benchmarks.tool_choice [MODEL]
"""

import argparse
import asyncio
import json
import sys
import tempfile
from pathlib import Path

import openai

from benchmarks.targets import Target, report
from knowledge.model_choices import Stage
from voice_agent.devstack import stack
from voice_agent.devstack.service_specs import Service
from voice_agent.models.local import catalog
from voice_agent.runtime import addresses, environment
from voice_agent.runtime.settings import Settings
from voice_agent.tools import schemas
from voice_agent.tools.builtin import BUILT_IN

OPENING = [
    {
        "role": "system",
        "content": "You are Assistant, a voice assistant, talking with your owner. Your replies are spoken "
        "aloud: answer in one or two short, plain sentences.",
    },
    {"role": "assistant", "content": "Hello, this is Assistant. How can I help?"},
]
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": tool.name,
            "description": tool.description,
            "parameters": schemas.adapted(tool.schema),
        },
    }
    for tool in (one.tool for one in BUILT_IN)
    if tool.name in ("get_time", "search_memories", "end_conversation")
]
CALLS = {
    "What time is it?": [("get_time", {})],
    "What time is it in Tokyo?": [("get_time", {"time_zone": "Asia/Tokyo"})],
    "Goodbye": [("end_conversation", {})],
    "Thanks a lot.": [],
    "has never been surpassed.": [],
}
# By what the answer has to hold.
ANSWERS = {
    "Patel": [
        {
            "role": "system",
            "content": "Memories that may help, in the owner's own words:\n- My dentist is Dr Patel.",
        },
        {"role": "user", "content": "Who is my dentist?"},
    ],
    "11:25": [
        {"role": "user", "content": "What time is it?"},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": {"name": "get_time"}}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "11:25"},
    ],
}


async def measured(client, model):
    async def ask(*messages, **options):
        completion = await client.chat.completions.create(
            model=model, messages=[*OPENING, *messages], tools=TOOLS, temperature=0, **options
        )
        return completion.choices[0].message

    targets = []
    for said, wanted in CALLS.items():
        made = (await ask({"role": "user", "content": said}, max_tokens=2)).tool_calls or ()
        calls = [(call.function.name, json.loads(call.function.arguments)) for call in made]
        targets.append(Target(f"Calls for {said!r}", str(wanted), str(calls), calls == wanted))
    for wanted, messages in ANSWERS.items():
        answer = (await ask(*messages)).content or ""
        targets.append(Target("An answer from what it was given", wanted, answer, wanted in answer))
    return targets


async def main(model: str) -> int:
    environment.bypass_proxies()
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(VOICE_AGENT_HOME=Path(home))
        async with (
            stack.postgres_left_as_found(settings),
            stack.ensure_running(settings, [Service.MODELS], [(Stage.LLM, model)]),
            openai.AsyncOpenAI(
                base_url=addresses.local_models_url(settings.home),
                api_key=addresses.local_models_token(settings.home),
            ) as client,
        ):
            return report(await measured(client, model))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", default=catalog.DEFAULTS[Stage.LLM])
    sys.exit(asyncio.run(main(parser.parse_args().model)))
