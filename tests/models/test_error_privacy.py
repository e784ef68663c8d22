from livekit.agents import APIStatusError

from knowledge.model_choices import ModelChoice, Stage
from voice_agent.models.errors import classify


def test_what_a_session_is_told_of_a_failed_model_lacks_its_address():
    choice = ModelChoice(provider="openai", model="big", url="http://gpu.test:8000/tenant/v1")
    said = APIStatusError(f"No route to {choice.url}/chat on gpu.test", status_code=502)

    error = classify(said, Stage.LLM, choice)

    for text in (str(error), error.describe(explained=True), str(error.for_session(explained=True))):
        assert ("openai big answered 502" in text, "gpu.test" in text, "tenant" in text) == (
            True,
            False,
            False,
        )
    assert f"big at {choice.url} answered" in error.describe(explained=True, with_url=True)
