"""A language's `phrases.toml`."""

from voice_agent.language.packs import Pack


class Phrasebook(Pack, frozen=True):
    code: str
    # In English, as the model is told it.
    name: str
    # A voice of Piper's.
    local_voice: str
    # For providers whose voices have one language each. Empty where one has none.
    provider_voices: dict[str, str]
    # For providers that want a region.
    locale: str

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
    consent_unclear: str
    by_key: str
    consent_notice: str
    storing: str
    not_storing: str
    erased: str
    erase_question: str
    erase_again: str
    not_erased: str
    pin_accepted: str
    pin_wrong: str
    pin_locked: str
    keys_withheld: str
    which_message: str
    message_read_back: str
    message_again: str
    message_taken: str
    message_not_taken: str
    message_unconfirmed: str
    message_unchanged: str
    message_impossible: str
    your_own_number: str
    which_number: str
    which_number_again: str
    no_number: str
    call_back_on: str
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
    # To a caller who is screened.
    cannot_hear_you: str
    are_you_a_person: str
    are_you_a_person_again: str
    withheld_refused: str
    message_only: str
    message_only_again: str
    # To the owner. For no message, one and several; and for one reminder and several.
    new_messages: tuple[str, str, str]
    reminders_soon: tuple[str, str]
    key_for_messages: str
    key_for_reminders: str
    a_withheld_number: str
    more_messages: str
    no_more_messages: str

    # With spaces between: frequent words that few other languages have, by which this one is noticed.
    common_words: str
    # Regular expressions, searched for in a caller's words in any case.
    wants_call_back: str
    wants_message: str
    passes_on: str
    about_phone_number: str
    # The same in the owner's words, without case or punctuation.
    wants_own_messages: str
    wants_own_reminders: str
    # A regular expression for one word or phrase with which a listener shows that they follow.
    backchannels: str
    # The same for one that stops the agent, whatever else it sounds like.
    stop_words: str
    # The same for the parts of a yes or a no that says nothing else, without apostrophes.
    bare_answers: str
    # For how a question begins that a yes does not answer.
    open_questions: str
    # For last words: of someone who is done, of a sentence that cannot end so, and of someone who is thinking.
    closing_words: str
    dangling_words: str
    hesitations: str
    # For what is dictated in digits, for a question after a time or an amount, and for what stands before one.
    dictated_things: str
    amount_questions: str
    before_amounts: str

    @property
    def in_every_call(self) -> tuple[str, ...]:
        """Lines whose audio, if it is kept, tells nothing about a call."""
        return self.consent_question, self.consent_notice, self.how_can_i_help, self.have_a_moment
