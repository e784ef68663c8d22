"""Which passages a reply rests on. Code tells by its words, since a model cannot vouch for a source."""

from collections.abc import Sequence

from knowledge.recall.document_search import FoundPassage
from knowledge.recall.sources import CitedSource
from voice_agent.language import questions
from voice_agent.language.subjects import tokens

_MOST = 3
# Of a reply's words, those that the question and the passages have to account for.
_ACCOUNTED_FOR = 0.4


def of_reply(
    reply: str, question: str, passages: Sequence[FoundPassage], language: str
) -> tuple[CitedSource, ...]:
    """The passages come best first. Each that is named adds something that those before it do not."""

    def content(text: str) -> set[int]:
        return questions.content(" ".join(tokens(text, language)), language)

    said = content(reply)
    left, used = said - content(question), list[FoundPassage]()
    held = {one: content(f"{one.topic} {one.question} {one.text}") for one in passages}
    while held and len(used) < _MOST:
        best = max(held, key=lambda one: len(left & held[one]))
        if len(added := left & held.pop(best)) <= bool(used):
            break
        used.append(best)
        left -= added
    if not used and passages and passages[0].answers and len(left) <= 1:
        # "Yes, we do."
        return (passages[0].cited,)
    if len(left) > (1 - _ACCOUNTED_FOR) * len(said):
        return ()
    return tuple(dict.fromkeys(one.cited for one in used))
