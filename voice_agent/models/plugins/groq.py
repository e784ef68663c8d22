"""Groq's recognisers, chat models and voices (`stt`, `llm`, `tts`).

The key's variable is `GROQ_API_KEY`. The default chat model is `openai/gpt-oss-120b`. It has no German voice.
"""

from knowledge.model_choices import Stage
from voice_agent.language import glossary
from voice_agent.models.plugins.arguments import Arguments

# Groq's named successor to the plugin's default, llama-3.3-70b-versatile, which it shut down on 2026-08-16.
_CHAT_MODEL = "openai/gpt-oss-120b"


def adapt(arguments: Arguments) -> None:
    arguments.remove_region()
    arguments.give_terms("prompt", glossary.as_prompt(arguments.terms))
    if arguments.stage is Stage.LLM:
        arguments.model = arguments.model or _CHAT_MODEL
