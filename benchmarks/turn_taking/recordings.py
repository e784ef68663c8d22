"""The files of the data sets."""

import csv

from voice_agent.conversation.clips import SAMPLE_RATE
from voice_agent.runtime import audio, g711


def rows(file):
    with file.open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def by_telephone(file, sample_rate=SAMPLE_RATE):
    return g711.transmitted(audio.read(file, g711.SAMPLE_RATE), sample_rate)
