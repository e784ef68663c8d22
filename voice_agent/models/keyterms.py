"""How many of a conversation's names and terms a hosted recogniser is given, and under which option."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from knowledge.model_choices import ModelChoice
from voice_agent.language import glossary

# Within every listed provider's limit, and within the 224 tokens of a prompt that Whisper reads.
_MOST, _CHARACTERS = 50, 400


def for_a_provider(terms: Sequence[str]) -> list[str]:
    sizes = accumulate(len(term) + 2 for term in terms)
    return [term for term, size in zip(terms[:_MOST], sizes, strict=False) if size <= _CHARACTERS]


def openai_options(choice: ModelChoice, terms: Sequence[str], *, local: bool) -> dict[str, Any]:
    """Nothing for a model that is not known to take any."""
    model = choice.model or ""
    if not terms:
        return {}
    if local:
        return {"prompt": glossary.as_prompt(terms)}
    if model.startswith(("gpt-transcribe", "gpt-live-transcribe")):
        return {"keywords": for_a_provider(terms)}
    is_whisper = "whisper" in model.lower() and not model.startswith("gpt-")
    return {"prompt": glossary.as_prompt(for_a_provider(terms))} if is_whisper else {}
