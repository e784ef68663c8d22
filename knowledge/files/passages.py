"""What is read from a document, whatever its format."""

from pydantic import BaseModel


class Passage(BaseModel, frozen=True):
    """A part of a document that can be understood alone: a few sentences, a table's row, or one answer."""

    text: str
    topic: str = ""
    """The headings that it stands under, joined by ` > `, or a sheet's topic."""
    question: str = ""
    """What it answers, in a sheet of questions and answers."""
    source_id: str | None = None
    """From a sheet's column `id`."""
    place: str = ""
    """Where to look it up, such as `page 3`, `row 12` or a page's URL."""


class Contents(BaseModel, frozen=True):
    title: str
    format: str
    passages: list[Passage]
    warnings: list[str] = []
    """What was left out."""
