"""What code says and listens for when it asks for a line's fields."""

from pydantic import BaseModel

from policy.intake import IntakeField, Kind
from voice_agent.language import packs


class IntakeWords(BaseModel, frozen=True, extra="forbid"):
    after_message: str
    may_skip: str
    own_number: str
    needed: str
    left_out: str
    read_back: str
    read_back_again: str
    which_is_wrong: str
    key_for: str
    kept_unconfirmed: str
    not_kept: str
    custom_question: str
    yes: str
    no: str
    either: str
    date: str
    # By kind. Only the standard fields have a label and a question.
    labels: dict[Kind, str]
    questions: dict[Kind, str]
    again: dict[Kind, str]
    # How the signs of an email address are said. The first is for reading one back.
    signs: dict[str, tuple[str, ...]]

    # Each month's names, with bars between. The first is for reading a date back.
    months: tuple[str, ...]
    # Beside those that Unicode's rules spell.
    numbers: tuple[tuple[str, int], ...]

    # Words that a recogniser writes for a first name, each with that name.
    misheard_names: tuple[tuple[str, str], ...]

    # Alternatives of regular expressions.
    conjunctions: str
    fillers: str
    lead_ins: str
    introductions: str
    # Before a name that need not be the speaker's: "under the name of", and "for".
    before_name: str
    perhaps_before_name: str
    spelling: str
    titles: str
    particles: str
    not_names: str
    skip: str
    repeat: str
    leaving: str
    same_number: str
    negation: str
    born: str
    # What a caller calls a field when they correct it.
    mentions: dict[Kind, str]

    def label(self, field: IntakeField) -> str:
        return self.labels[field.kind] if field.is_standard else field.name.replace("_", " ")


def intake_words(language: str) -> IntakeWords:
    return packs.load(IntakeWords, "intake", language)
