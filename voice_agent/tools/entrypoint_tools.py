"""Tools that only an entrypoint can run. Policy knows them from here; a session has those that it is handed."""

from policy.channels import CALLER_CHANNELS, OWNER_CHANNELS, PHONE_CHANNELS, WITH_THE_OWNER, Capability
from policy.tools import Risk, ToolFacts

PLACE_CALL, READ_MESSAGES = "place_call", "read_messages"
UPDATE_INBOX, CALL_BACK = "update_inbox", "call_back"
INBOX = (READ_MESSAGES, UPDATE_INBOX, CALL_BACK)
TAKE_MESSAGE, TRANSFER_CALL, PRESS_KEYS = "take_message", "transfer_call", "press_keys"
STOP_STORING, WAIT_ON_HOLD, REPORT_RESULT = "stop_storing", "wait_on_hold", "report_result"
FIND_SLOT, BOOK_APPOINTMENT = "find_slot", "book_appointment"
MOVE_BOOKING, CANCEL_BOOKING = "move_booking", "cancel_booking"
BOOKING = (FIND_SLOT, BOOK_APPOINTMENT, MOVE_BOOKING, CANCEL_BOOKING)
CALL_CONTROL = (TAKE_MESSAGE, TRANSFER_CALL, PRESS_KEYS, STOP_STORING, WAIT_ON_HOLD, REPORT_RESULT, *BOOKING)

FACTS = (
    ToolFacts(PLACE_CALL, PLACE_CALL, None, Capability.DIALLING, Risk.HIGH),
    ToolFacts(READ_MESSAGES, READ_MESSAGES, None, Capability.MESSAGES, Risk.LOW, True, WITH_THE_OWNER),
    # A high risk, and so read back for a yes, since the model has read callers' words by then.
    ToolFacts(UPDATE_INBOX, UPDATE_INBOX, None, Capability.MESSAGES, Risk.HIGH, False, WITH_THE_OWNER),
    ToolFacts(CALL_BACK, CALL_BACK, None, Capability.DIALLING, Risk.HIGH, False, OWNER_CHANNELS),
    *(
        ToolFacts(
            name,
            name,
            None,
            Capability.CALL_CONTROL,
            Risk.LOW,
            name == FIND_SLOT,
            PHONE_CHANNELS if name == STOP_STORING else CALLER_CHANNELS,
        )
        for name in CALL_CONTROL
    ),
)
NAMES = frozenset(facts.name for facts in FACTS)
# For the owner. What a model is told of them depends on the call.
SUMMARIES = {
    PLACE_CALL: "Place a phone call.",
    READ_MESSAGES: "Read the inbox: messages, missed calls, bookings and unanswered questions.",
    UPDATE_INBOX: "Mark an item of the inbox as done or urgent, or reopen, take, assign or note it.",
    CALL_BACK: "Ring back the caller of an item of the inbox.",
    TAKE_MESSAGE: "Take a message from a caller.",
    TRANSFER_CALL: "Transfer the call.",
    PRESS_KEYS: "Press keys in a phone menu.",
    STOP_STORING: "Stop storing the call when the caller asks.",
    WAIT_ON_HOLD: "Wait while on hold.",
    REPORT_RESULT: "Report the result of a call that it placed.",
    FIND_SLOT: "Tell a caller which times are free.",
    BOOK_APPOINTMENT: "Book an appointment for a caller.",
    MOVE_BOOKING: "Move a booking that a caller shows is theirs.",
    CANCEL_BOOKING: "Cancel a booking that a caller shows is theirs.",
}

# The result of `place_call`.
DIALLING = (
    "It is being dialled. The owner will be told the result when the call is over; it is not known yet."
)
# In the result of `take_message`.
AMEND_MESSAGE = "Call take_message again with the whole message, changed as they say next."
# In the result of a booking tool that has left something unfinished.
BOOKING_IS_OPEN = "If they go on with it, or choose a time, call the tool that books, moves or cancels."
