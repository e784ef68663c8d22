"""Phrases that a client waits for. The scripted voice gives each a pitch, since a real telephone has no captions."""

from voice_agent.language.booking_words import words_of
from voice_agent.language.phrases import ENGLISH
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES

_BOOKING, _TRANSFER = words_of("en").say, TRANSFER_PHRASES["en"]

MAY_I = ENGLISH.consent_question[:10]
STORING = ENGLISH.storing
HOW_CAN_I_HELP = ENGLISH.how_can_i_help[:7]
ERASED = ENGLISH.erased[:10]
ANSWER = "Heard zq"
NO_ANSWER_FROM_TOOL = ENGLISH.no_answer_from_tool[:15]
MESSAGE_READ_BACK = ENGLISH.message_read_back.split("} ")[-1][:13]
MESSAGE_TAKEN = ENGLISH.message_taken[:25]
MESSAGE_IMPOSSIBLE = ENGLISH.message_impossible[:27]
BOOKING_READ_BACK = _BOOKING.read_back.split(". ")[-1][:12]
BOOKED = _BOOKING.booked[:14]
CALENDAR_AWAY = _BOOKING.calendar_away[:30]
CALLER_WAITING = _TRANSFER.caller_waiting[:23]
TAKE_THE_CALL = _TRANSFER.choices[:22]
GO_AHEAD = _TRANSFER.go_ahead[:8]
CONNECTED = _TRANSFER.connected[:15]
NOT_REACHED = ENGLISH.transfer_failed[:17]

# Between the voice's own pitch and the tones that spell an utterance's number.
HERTZ = {
    cue: 520 + 80 * place
    for place, cue in enumerate(
        (
            *(MAY_I, STORING, HOW_CAN_I_HELP, ERASED, ANSWER, NO_ANSWER_FROM_TOOL),
            *(MESSAGE_READ_BACK, MESSAGE_TAKEN, MESSAGE_IMPOSSIBLE, BOOKING_READ_BACK, BOOKED, CALENDAR_AWAY),
            *(CALLER_WAITING, TAKE_THE_CALL, GO_AHEAD, CONNECTED, NOT_REACHED),
        )
    )
}
VOICE_HERTZ = 440
SECONDS = 0.4
