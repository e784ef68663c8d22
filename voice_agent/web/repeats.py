"""The field by which a request that starts something can be repeated."""

from pydantic import Field

from voice_agent.web.routing import Input


class Repeatable(Input, frozen=True):
    key: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        description="If the answer is lost, repeat the request with the same key. It is done once.",
    )
