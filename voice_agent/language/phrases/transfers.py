"""What code says and listens for when it puts a caller through, or when the owner listens in."""

from voice_agent.language.packs import ByLanguage, Pack


class TransferPhrases(Pack, frozen=True):
    # To the caller.
    who_is_calling: str
    what_about: str
    please_hold: str
    still_trying: str
    connected: str
    anything_else: str
    taken_over: str
    # In place of the usual ones, on a line whose owner may listen in.
    consent_question: str
    consent_again: str
    consent_notice: str

    # To the person who is rung. The first tells nothing of the caller.
    caller_waiting: str
    from_contact: str
    name: str
    no_name: str
    reason: str
    choices: str
    choices_by_key: str
    which_answer: str
    answer_read_back: str
    will_pass_on: str
    go_ahead: str
    will_not_connect: str
    caller_left: str

    # Regular expressions, in any case. These four are searched for in a caller's words, without punctuation.
    wants_a_person: str
    wants_named: str
    not_wanted: str
    objects_to_listening: str
    # What stands before a name, and before an answer to pass on.
    before_name: str
    before_answer: str
    # For all the words of a turn of the person who is rung, without punctuation.
    asks_who: str
    takes_the_call: str
    refuses_the_call: str


TRANSFER_PHRASES = ByLanguage(TransferPhrases, "transfers")


def tells_of_listening(wording: str | None) -> bool:
    """Whether consent to this wording covers the owner's listening in."""
    return any(wording in (one.consent_question, one.consent_notice) for one in TRANSFER_PHRASES.values())
