"""What code says and listens for when the owner works the inbox in a conversation."""

import re
from typing import NamedTuple

from pydantic import BaseModel

from voice_agent.language import packs

CALL_BACK = "call_back"


class Request(NamedTuple):
    # A key of `InboxWords.requests`.
    action: str
    # A caller's name, a place in what was read out (-1 for the last), or None for "it".
    item: str | int | None
    text: str


class InboxWords(BaseModel, frozen=True, extra="forbid"):
    today: str
    yesterday: str
    # An item, by its kind.
    message: str
    unconfirmed: str
    missed_call: str
    failed_transfer: str
    question: str
    booked: str
    moved: str
    cancelled: str
    # What is said with an item.
    urgent: str
    times: str
    taken: str
    assigned: str
    note: str
    number: str
    # What is said of a list.
    still_open: str
    none_done: str
    more: str
    other_new: str
    urgent_waiting: str
    # After a change, by its action.
    changed: dict[str, str]

    # Regular expressions, for a turn in any case and without punctuation. This one is taken out first.
    polite: str
    # It asks for the inbox, beside `wants_own_messages` of the phrases.
    inbox: str
    # In such a request: also what was heard before, and what is done.
    again: str
    finished: str
    # A whole turn that asks for the rest.
    next: str
    # What stands for the item just spoken of.
    this: str
    # What is taken away from "the message from Ann" or "the second one".
    around_a_name: str
    # The first to the fifth, and the last.
    places: tuple[str, ...]
    # Whole turns by their action, tried in this order, with the groups `item` and `text`.
    requests: dict[str, tuple[str, ...]]

    def plain(self, said: str) -> str:
        bare = re.sub(r"[,:;.!?]+(?=\s|$)|[¿¡]", " ", said.replace("\u2019", "'"))
        return re.sub(self.polite, "", " ".join(bare.split()), flags=re.IGNORECASE)

    def request(self, said: str) -> Request | None:
        plain = self.plain(said)
        for action, patterns in self.requests.items():
            for pattern in patterns:
                if found := re.fullmatch(pattern, plain, re.IGNORECASE):
                    parts = found.groupdict("")
                    return Request(action, self._item(parts.get("item", "").strip()), parts.get("text", ""))
        return None

    def _item(self, said: str) -> str | int | None:
        if re.fullmatch(self.this, said, re.IGNORECASE):
            return None
        name = re.sub(self.around_a_name, "", said, flags=re.IGNORECASE)
        for place, pattern in enumerate(self.places):
            if re.fullmatch(pattern, name, re.IGNORECASE):
                return -1 if place == len(self.places) - 1 else place
        return name


def inbox_words(code: str) -> InboxWords:
    return packs.load(InboxWords, "inbox", code)
