"""A language's `intent_patterns.toml`: what is understood by rule, beside what is learnt from examples."""

from voice_agent.language.packs import ByLanguage, Pack


class Patterns(Pack, frozen=True):
    """Regular expressions over lower-case words, without punctuation and with contractions spelled out."""

    # Leaves no doubt that this call is not to be stored.
    withdrawal: tuple[str, ...]
    # Could mean that, or something else.
    possible_withdrawal: tuple[str, ...]
    # Holds the words of a withdrawal and is none. It is taken out of the turn first.
    no_withdrawal: tuple[str, ...]
    # Just before a withdrawal, makes it a supposition, a report or its opposite.
    hedge: str

    mailbox_full: str
    screener: str
    menu: str
    hold: str
    # Only a recording says this.
    recording: str
    # Only someone who is listening says this.
    listening: str
    # A recording says this, unless there is a sign of someone listening.
    absence: str


PATTERNS = ByLanguage(Patterns, "intent_patterns")
