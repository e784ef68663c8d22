"""Against Ollama itself."""

import pytest
from livekit.agents import llm

from knowledge.model_choices import ModelChoice
from tests.rig.chat_model import chat_model, keys_of
from tests.rig.real_servers import OLLAMA_CONTEXT
from voice_agent.models import endpoints
from voice_agent.models.errors import ModelError

# Five tokens each.
SENTENCE = "The sky is blue. "


def choice(ollama, model="small"):
    return ModelChoice(
        provider="compatible",
        model=model,
        url=ollama.url,
        options={"max_completion_tokens": 8, "temperature": 0},
    )


async def test_a_prompt_past_the_default_context_is_read_whole_however_long_the_model_takes_to_load(
    ollama, tmp_path, monkeypatch
):
    # Not the speed of this machine is on trial.
    monkeypatch.setattr(endpoints, "LOCAL_SECONDS", 600)
    long = SENTENCE * 60
    async with chat_model(keys_of(tmp_path, model_deadline_seconds=0.01), choice(ollama)) as asked:
        # Asked beforehand, since the deadline holds for this question and no load is as quick.
        assert await asked.model.failover.candidates[0].model.is_self_hosted()
        called = {"call_id": "a", "name": "get_time"}
        tool = (
            llm.FunctionCall(**called, arguments=""),
            llm.FunctionCallOutput(**called, output="9", is_error=False),
        )
        assert await asked.text(long, *tool)

    assert asked.usage[0].prompt_tokens > 5 * 60 > OLLAMA_CONTEXT


@pytest.mark.parametrize(
    ("model", "sentences", "explanation"),
    [("small", 2000, "context length"), ("absent", 1, "'absent' not found")],
)
async def test_a_prompt_too_long_for_the_model_and_a_missing_model_are_errors(
    ollama, tmp_path, model, sentences, explanation
):
    async with chat_model(keys_of(tmp_path), choice(ollama, model)) as asked:
        with pytest.raises(ModelError) as failure:
            await asked.text(SENTENCE * sentences)

    assert explanation in failure.value.explanation
