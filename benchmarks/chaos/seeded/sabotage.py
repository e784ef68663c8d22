"""Faults put into the product on purpose, to show that each check can fail."""

import itertools
import logging

from knowledge import booking_changes, notifications
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import Turn
from knowledge.journal.recorder import Recorder
from voice_agent.calendars.remote import Remote


def sabotage():
    """For good: it is for a process that plays one batch."""
    record, write_message, announce = Recorder.record, ConfirmedMessage.write, booking_changes.announce
    copies = itertools.count()

    def log_and_drop_turns(recorder, entry):
        if isinstance(entry, Turn):
            logging.getLogger("voice_agent.sabotage").info("%s", entry.text)
        elif not entry.type.startswith("heard"):
            record(recorder, entry)

    async def write_twice(message, scope, session_id):
        await write_message(message, scope, session_id)
        await write_message(message.model_copy(update={"id": f"copy {next(copies)}"}), scope, session_id)

    async def announce_cancellations_only(scope, booking, change, session_id):
        if change == "cancelled":
            await announce(scope, booking, change, session_id)

    async def do_nothing(*_, **__):
        pass

    Recorder.record = log_and_drop_turns
    ConfirmedMessage.write = write_twice
    booking_changes.announce = announce_cancellations_only
    notifications.announce = Remote.create = do_nothing
