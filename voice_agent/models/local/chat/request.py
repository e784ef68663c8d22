"""The part of OpenAI's chat request that is understood here. Other fields are ignored."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class CalledFunction(_Frozen):
    name: str
    arguments: str = "{}"


class ToolCall(_Frozen):
    id: str
    type: Literal["function"] = "function"
    function: CalledFunction


class Message(_Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None

    @field_validator("role", mode="before")
    @classmethod
    def _developer_is_system(cls, role: object) -> object:
        return "system" if role == "developer" else role

    @field_validator("content", mode="before")
    @classmethod
    def _join_parts(cls, content: object) -> object:
        if not isinstance(content, list):
            return "" if content is None else content
        if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
            raise ValueError("local models read only text")
        return "\n".join(part["text"] for part in content)


class Function(_Frozen):
    name: str = Field(pattern=r"^[\w.:-]{1,128}$")
    description: str | None = None
    parameters: dict[str, Any] | None = None


class Tool(_Frozen):
    type: Literal["function"] = "function"
    function: Function


class StreamOptions(_Frozen):
    include_usage: bool = False


class ChatRequest(_Frozen):
    model: str
    messages: list[Message] = Field(min_length=1)
    tools: list[Tool] | None = None
    tool_choice: Literal["auto", "none", "required"] | Tool | None = None
    parallel_tool_calls: bool | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_completion_tokens: int | None = Field(None, ge=1)
    max_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = None
    stop: str | list[str] | None = None
    response_format: dict[str, Any] | None = None
    n: Literal[1] | None = None

    @model_validator(mode="after")
    def _chosen_tool_exists(self) -> Self:
        if self.must_call and not self.callable_tools:
            raise ValueError("tool_choice asks for a tool that is not in tools")
        return self

    @property
    def token_limit(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens

    @property
    def must_call(self) -> bool:
        return self.tool_choice == "required" or isinstance(self.tool_choice, Tool)

    @property
    def callable_tools(self) -> list[Tool]:
        """The tools that `tool_choice` leaves open."""
        if isinstance(self.tool_choice, Tool):
            return [tool for tool in self.tools or [] if tool.function.name == self.tool_choice.function.name]
        return [] if self.tool_choice == "none" else self.tools or []
