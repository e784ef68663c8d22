"""Where an answer came from."""

from uuid import UUID

from pydantic import BaseModel


class CitedSource(BaseModel, frozen=True):
    """A place in a document, as it was when the answer was given."""

    document_id: UUID
    title: str
    topic: str
    """A sheet's topic, or the headings above the passage. It may be empty."""
    place: str
    """A page, a row or a URL. It may be empty."""

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.title, self.topic, self.place))))
