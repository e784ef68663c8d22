"""What a model proposes, and the content that code makes of it."""

from typing import Any, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from knowledge import memories, skills, text
from knowledge.agents import Agent
from policy.errors import InvalidInputError
from policy.excerpts import masked
from policy.improvements import Claim, Content, Kind

MOST_CITATIONS = 8
TEXT_CHARACTERS = 20_000
_MAXIMS = {memories.Kind.PREFERENCE: "user", memories.Kind.INSTRUCTION: "rules"}


class Candidate(BaseModel, frozen=True):
    """Any other field, such as a claim that the owner confirmed it, is dropped."""

    kind: Kind
    text: str = Field("", max_length=TEXT_CHARACTERS)
    memory_kind: memories.Kind | None = None
    category: str | None = None
    name: str = ""
    description: str = ""
    # Of a revision: a memory's id or a skill's slug.
    target: str = Field("", max_length=200)
    archive: bool = False
    confidence: float = Field(ge=0, le=1)
    reason: str = Field("", max_length=1000)
    evidence: list[Claim] = Field(max_length=MOST_CITATIONS)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Models fill the fields that they do not mean with empty values."""
        return {k: v for k, v in given.items() if v not in (None, "")} if isinstance(given, dict) else given

    @field_validator("text", "name", "description", "reason")
    @classmethod
    def _storable(cls, said: str) -> str:
        return text.storable(said).strip()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.kind is Kind.REVISION:
            whole = self.target and (self.archive or self.text or self.description)
        else:
            whole = self.text and (self.kind is not Kind.SKILL or (self.name and self.description))
        if not whole:
            raise ValueError("it needs text; a skill also a name and a description, and a revision a target")
        return self

    def content(self, agent: Agent, before: Content | None, memory_characters: int) -> Content:
        if before and self.archive:
            return before.model_copy(update={"archives": True})
        if self.kind is Kind.DIAGNOSTIC:
            return Content(text=masked(text.bounded(self.text, "diagnostic", memory_characters)))
        if self.kind is Kind.SKILL or (before and before.name):
            old = before or Content()
            name = text.name(self.name or old.name or "", "skill")
            if not skills.slug_of(name):
                raise InvalidInputError("The skill's name has no letter or digit.")
            description = text.bounded(self.description, "description", skills.DESCRIPTION_CHARACTERS)
            return Content(
                text=self.text or old.text,
                name=name,
                description=" ".join(description.split()) or old.description,
            )
        sentence = " ".join(memories.Draft(text=self.text).checked(memory_characters).text.split())
        if before:
            same = memories.key(sentence) == memories.key(before.text)
            return before if same else before.model_copy(update={"text": sentence})
        kind = self.memory_kind or memories.Kind.FACT
        category = next(
            (one for one in (self.category, _MAXIMS.get(kind)) if one in agent.maxim_categories), None
        )
        return Content(text=sentence, memory_kind=kind.value, category=category)
