"""What the protocols' modules are given, and what they give back."""

from typing import Any, NamedTuple

from livekit.agents import llm

from voice_agent.models.llm.history import Step

Json = dict[str, Any]
# A reply as it comes. An empty delta says only that the model is at work.
Event = llm.ChoiceDelta | llm.CompletionUsage

_REPLAY = "replay"


class Request(NamedTuple):
    model: str
    # The model and its server. What a reply asks to be sent back goes to no other.
    origin: str
    steps: list[Step]
    # Each with a name, a description and parameters.
    functions: list[Json]
    # Named as in Chat Completions.
    options: Json
    extra_body: Json
    # For OpenAI's client: a timeout, headers and a query.
    transport: Any

    def to_replay(self, fields: Json) -> Json | None:
        """For the `extra` of a reply or of a call, which livekit-agents keeps in the history."""
        return {_REPLAY: {self.origin: fields}} if fields else None

    def replayed(self, extra: Json) -> Json:
        fields: Json = extra.get(_REPLAY, {}).get(self.origin, {})
        return fields

    def replayed_for(self, step: Step) -> Json:
        return self.replayed(step.calls[0][0].extra if step.calls else step.extra)


def usage(prompt_tokens: int | None, completion_tokens: int | None) -> llm.CompletionUsage:
    read, written = prompt_tokens or 0, completion_tokens or 0
    return llm.CompletionUsage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
