"""What a language has to provide."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrasebook:
    name: str
    local_voice: str

    # What is said. Names in braces are filled in.
    # In the greetings, {agent} is a name with its comma and space, or nothing.
    answering: str
    answering_for: str
    calling: str
    calling_for: str
    how_can_i_help: str
    have_a_moment: str
    consent_question: str
    consent_again: str
    consent_notice: str
    storing: str
    not_storing: str
    erased: str
    pin_accepted: str
    pin_wrong: str
    pin_locked: str
    keys_withheld: str
    message_read_back: str
    yes_or_no: str
    message_taken: str
    message_not_taken: str
    transferring: str
    transfer_failed: str
    still_there: str
    goodbye: str
    voicemail_message: str
    passing_on: str
    did_you_get_that: str
    filler: str
    one_moment: str
    no_reply: str
    no_answer_from_tool: str

    # What is understood: alternatives of regular expressions, over lower-case words without punctuation.
    yes: str
    # Words that may stand beside a yes, and alone mean nothing.
    polite: str
    no: str
    # Assent that only answers a question about storage.
    may_store: str
    withdrawal: str
    voicemail: str
    mailbox_full: str
    screener: str
    hold: str
    common_words: str
    # With spaces between: words on which a sentence seldom ends.
    dangling_words: str = ""

    @property
    def in_every_call(self) -> tuple[str, ...]:
        """Lines whose audio, if it is kept, tells nothing about a call."""
        return self.consent_question, self.consent_notice, self.how_can_i_help, self.have_a_moment
