"""Turn-taking on human speech: ends of turns, dictated numbers, listening noises and interruptions.

    python -m benchmarks.turn_taking FOLDER... [--part tuning] [--only ends numbers noises room]

It looks in each FOLDER for these, and names what it skips for want of one:

    dialogues/PART          WAV files, as benchmarks/turn_taking/dialogues.py describes
    listening-noises/PART   WAV files of "mm-hm", "yeah" and the like
    noises/PART             WAV files of coughs and doors
    short-answers           AN4, as benchmarks/short_answers.py describes
    speech                  WAV files in `fsdd` and `arctic`
    ordinary-talk           `turns.tsv`, with the columns conversation, start, end, speaker and text

PART is `tuning` or `held-out`. The recogniser's transcripts are kept in the cache, under `turn-taking-transcripts`.
Delete that folder after a change to the recogniser.
"""

import argparse
import asyncio
import sys
from pathlib import Path

from benchmarks.short_answers import PARTS
from benchmarks.targets import Target, report
from benchmarks.turn_taking import ends, numbers, overlaps
from voice_agent.runtime import environment

SECTIONS = ("ends", "numbers", "noises", "room")
# Of each kind of sound, about so many are also played in the room.
_NOISES_IN_THE_ROOM = 5


async def targets(folders, part="held-out", sections=SECTIONS) -> list[Target]:
    def found(name):
        return next((folder / name for folder in folders if (folder / name).exists()), None)

    def has(section, what, *names):
        missing = [name for name in names if not found(name)]
        if section in sections and missing:
            print(f"SKIPPED {what}: no folder has {' or '.join(missing)}.")
        return section in sections and not missing

    def sounds(name):
        return sorted(found(f"{name}/{part}").glob("*.wav")) if found(f"{name}/{part}") else []

    results = []
    if has("ends", "ends of turns", "dialogues/tuning", f"dialogues/{part}"):
        results += await ends.targets(found("dialogues"), part)
    if has("numbers", "dictated numbers", "short-answers"):
        results += await numbers.targets(found("short-answers"), part)
    kinds = {"listening-noises": "Stops for a listening noise", "noises": "Stops for a cough or a door"}
    for name, measure in kinds.items():
        if has("noises", measure.lower(), f"{name}/{part}"):
            results += await overlaps.false_stops(measure, sounds(name))
    if has("noises", "overlaps in writing", "ordinary-talk"):
        overlaps.written(found("ordinary-talk") / "turns.tsv")
    if has("room", "interruptions in a room", "short-answers", "speech"):
        noises = [
            file for files in map(sounds, kinds) for file in files[:: len(files) // _NOISES_IN_THE_ROOM + 1]
        ]
        results += await overlaps.in_a_room(
            overlaps.interruptions(found("short-answers"), found("speech")), noises
        )
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--part", choices=PARTS, default="held-out")
    parser.add_argument("--only", choices=SECTIONS, nargs="+", default=SECTIONS)
    given = parser.parse_args()
    environment.bypass_proxies()
    measured = asyncio.run(targets(given.folders, given.part, given.only))
    sys.exit(report(measured) if measured else "Nothing was measured.")
