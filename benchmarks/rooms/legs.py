"""Where a reply's time goes: the waits between the model server's answers and the next request."""

from benchmarks.rooms import models
from benchmarks.rooms.figures import percentile

LEGS = (
    "speech to words",
    "words to chat",
    "first word to synthesis",
    "first byte to sound",
)


def of_turn(arrivals, ended, latency):
    """In ms. With the delays of chat and speech they add up to the latency. None if a stage was not asked.

    `arrivals` are (stage, moment) in order, and "words" is a recogniser's answer. The reply is that of the last
    chat request before its sound.
    """
    heard = ended + latency / 1000

    def asked(stage, after, before):
        return [moment for name, moment in arrivals if name == stage and after < moment < before]

    chat = max(asked("chat", ended, heard), default=ended)
    words, tts = asked("words", ended, chat), asked("tts", chat, heard)
    if not (words and tts):
        return None
    return (
        1000 * (words[-1] - ended),
        1000 * (chat - words[-1]),
        1000 * (tts[0] - chat - models.FIRST_TOKEN_SECONDS),
        1000 * (heard - tts[0] - models.FIRST_BYTE_SECONDS),
    )


def described(arrivals, turns):
    """Each leg's median."""
    found = [legs for turn in turns if (legs := of_turn(arrivals, turn.ended, turn.latency))]
    medians = [percentile([legs[place] for legs in found], 50) for place in range(len(LEGS))]
    return (
        ", ".join(f"{leg} {ms:.0f}" for leg, ms in zip(LEGS, medians, strict=True)) + f" ({len(found)} turns)"
    )
