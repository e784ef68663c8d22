"""A conversation in the one shape that every chat template takes."""

import secrets
import string
from dataclasses import dataclass, field
from typing import Any

from livekit.agents import llm

_OPENING = "[The conversation begins.]"
_GO_ON = "[Nothing new was said. Go on.]"
_NO_REPLY = "…"


@dataclass
class Step:
    """One message of the user's or the assistant's. The assistant's may call tools."""

    role: llm.ChatRole
    texts: list[str]
    # Of the reply that it came from: what its provider wants back.
    extra: dict[str, Any] = field(default_factory=dict)
    calls: list[tuple[llm.FunctionCall, llm.FunctionCallOutput]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts)


def new_call_id() -> str:
    """Mistral takes nine letters and digits, and nothing else."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(9))


def steps(chat_ctx: llm.ChatContext) -> list[Step]:
    """The messages as they are, but with each tool call beside its result. One without a result is left out."""
    outputs = {item.call_id: item for item in chat_ctx.items if item.type == "function_call_output"}
    found: list[Step] = []
    reply = None
    for item in chat_ctx.items:
        if item.type == "message" and (text := (item.text_content or "").strip()):
            found.append(Step("system" if item.role == "developer" else item.role, [text], item.extra))
        elif item.type == "function_call" and item.call_id in outputs:
            # livekit-agents gives the calls of one reply that reply's id, and a number behind a slash.
            if reply != (reply := item.id.partition("/")[0]) or not found[-1].calls:
                found.append(Step("assistant", []))
            found[-1].calls.append((item, outputs[item.call_id]))
    return found


def alternating(chat_ctx: llm.ChatContext) -> list[Step]:
    """One system message, first. Then the user and the assistant in turn, beginning and ending with the user.

    Tool calls and their results stand between the two, and a result may be the end. A later system message
    becomes part of the user's next one.
    """
    shaped: list[Step] = []
    for step in steps(chat_ctx):
        last = shaped[-1] if shaped else None
        if step.role == "system" and last:
            step = Step("user", [f"<context>\n{step.text}\n</context>"])
        if last and last.role == step.role and not last.calls:
            last.texts += step.texts
            last.calls, last.extra = step.calls, step.extra or last.extra
            continue
        if step.role == "assistant" and (last is None or last.role == "system"):
            shaped.append(Step("user", [_OPENING]))
        elif step.role == "user" and last and last.calls:
            shaped.append(Step("assistant", [_NO_REPLY]))
        shaped.append(step)
    if shaped and shaped[-1].role != "user" and not shaped[-1].calls:
        shaped.append(Step("user", [_GO_ON if shaped[-1].role == "assistant" else _OPENING]))
    return shaped


def as_context(shaped: list[Step]) -> llm.ChatContext:
    """For a plugin."""
    items: list[llm.ChatItem] = []
    for number, step in enumerate(shaped):
        if step.texts:
            items.append(
                llm.ChatMessage(id=f"m{number}", role=step.role, content=[step.text], extra=step.extra)
            )
        for place, (call, _) in enumerate(step.calls):
            items.append(call.model_copy(update={"id": f"m{number}/{place}", "group_id": None}))
        items += [output for _, output in step.calls]
    return llm.ChatContext(items)
