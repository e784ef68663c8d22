"""Tools that only an entrypoint can run. Policy knows them from here; a session has those that it is handed."""

from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability
from policy.tools import Risk, ToolFacts

PLACE_CALL, READ_MESSAGES = "place_call", "read_messages"
TAKE_MESSAGE, TRANSFER_CALL, PRESS_KEYS = "take_message", "transfer_call", "press_keys"
STOP_STORING, WAIT_ON_HOLD, REPORT_RESULT = "stop_storing", "wait_on_hold", "report_result"
CALL_CONTROL = (TAKE_MESSAGE, TRANSFER_CALL, PRESS_KEYS, STOP_STORING, WAIT_ON_HOLD, REPORT_RESULT)

FACTS = (
    ToolFacts(PLACE_CALL, PLACE_CALL, None, Capability.DIALLING, Risk.HIGH),
    ToolFacts(READ_MESSAGES, READ_MESSAGES, None, Capability.HISTORY, Risk.LOW, True, OWNER_CHANNELS),
    *(
        ToolFacts(name, name, None, Capability.CALL_CONTROL, Risk.LOW, False, PHONE_CHANNELS)
        for name in CALL_CONTROL
    ),
)
NAMES = frozenset(facts.name for facts in FACTS)
