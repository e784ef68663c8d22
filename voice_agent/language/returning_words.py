"""What code says and listens for about remembering a caller."""

from pydantic import BaseModel

from voice_agent.language import packs


class ReturningWords(BaseModel, frozen=True, extra="forbid"):
    may_i_remember: str
    may_i_remember_with_pin: str
    may_i_remember_again: str
    is_name_yours: str
    which_name: str
    is_name_right: str
    remembered: str
    not_remembered: str
    already_remembered: str
    cannot_remember: str
    want_a_pin: str
    key_a_pin: str
    key_it_again: str
    weak_pin: str
    pins_differ: str
    pin_chosen: str
    no_pin: str
    has_a_pin: str
    welcome: str
    pin_hint: str
    welcome_after_pin: str
    open_message: str
    open_messages: str
    next_booking: str
    nothing_open: str
    shall_i_forget: str
    forgotten: str
    forget_withheld: str
    unchanged: str

    # Regular expressions.
    forget_me: str
    remember_me: str
    choose_a_pin: str


def returning_words(language: str) -> ReturningWords:
    return packs.load(ReturningWords, "returning", language)
