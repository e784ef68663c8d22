"""Shape a conversation for a small model: a plain dialogue, and no more than fits."""

from collections.abc import Sequence
from typing import Literal

from policy.errors import InvalidInputError
from voice_agent.models.local.chat.request import Message


def as_dialogue(messages: Sequence[Message], *, keep_tools: bool) -> list[Message]:
    """One system message, then the user and the assistant in turn.

    Small models overlook a system message in mid-conversation and many templates refuse one, so such notes
    go in front of what the user said. Without `keep_tools` so do tool results, and the calls are left out,
    or the model would imitate them aloud.
    """
    opening = _opening(messages)
    names = {call.id: call.function.name for message in messages for call in message.tool_calls or []}
    dialogue = [_joined("system", [message.content for message in messages[:opening]])] if opening else []
    notes: list[str] = []
    said: list[str] = []
    for message in messages[opening:]:
        if message.role == "user":
            said.append(message.content)
        elif message.role == "system":
            notes.append(message.content)
        elif message.role == "tool" and not keep_tools:
            notes.append(f"Result of {names.get(message.tool_call_id or '', 'the tool')}: {message.content}")
        elif keep_tools or not message.tool_calls:
            if notes or said or len(dialogue) == bool(opening):
                # Templates want the user to speak first, also when the assistant opened with a greeting.
                dialogue.append(_joined("user", [*notes, *said] or ["Hello."]))
            dialogue.append(message)
            notes, said = [], []
    return [*dialogue, _joined("user", [*notes, *said])] if notes or said else dialogue


def _joined(role: Literal["system", "user"], texts: list[str]) -> Message:
    return Message(role=role, content="\n\n".join(texts))


def _opening(messages: Sequence[Message]) -> int:
    """How many system messages the conversation starts with."""
    return next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))


def fit(messages: Sequence[Message], sizes: Sequence[int], budget: int) -> list[Message]:
    """Keep the opening instructions and the latest turns, within `budget` tokens.

    Dropping a turn makes the model read everything after it again. So the conversation is replayed from its
    start and cut hard each time it overflows: the cut then stays in the same place for many turns.
    """
    opening = _opening(messages)
    room = budget - sum(sizes[:opening])
    starts = [at for at in range(opening, len(messages)) if at == opening or _starts_turn(messages, at)]
    first = opening
    for start, end in zip(starts, [*starts[1:], len(messages)], strict=False):
        if sum(sizes[first:end]) > room:
            first = next(at for at in starts if at == start or sum(sizes[at:end]) <= room // 8)
    kept = [*range(opening), *range(first, len(messages))]
    excess = sum(sizes[at] for at in kept) - budget
    if excess <= 0:
        return [messages[at] for at in kept]

    # One turn is too long by itself. A tool's result can lose its end; what a person said cannot.
    results = sum(sizes[at] for at in kept if messages[at].role == "tool")
    if results <= excess:
        raise InvalidInputError(
            f"The instructions and the last turn are {excess} tokens more than the local model can read.",
            "Shorten them, or use a model with a longer context.",
        )
    # Tokens are not spread evenly over a text, hence the margin.
    share = 0.8 * (results - excess) / results
    return [_shortened(messages[at], share) if messages[at].role == "tool" else messages[at] for at in kept]


def _starts_turn(messages: Sequence[Message], at: int) -> bool:
    """A turn begins with what the user says, or with the notes put just before it."""
    return messages[at].role in ("user", "system") and messages[at - 1].role not in ("user", "system", "tool")


def _shortened(message: Message, share: float) -> Message:
    return message.model_copy(update={"content": message.content[: int(len(message.content) * share)] + "…"})
