"""One-word answers and phone numbers at telephone quality, through the voice detector and the local recogniser.

    python -m benchmarks.short_answers FOLDER [--part tuning|held-out] [--threads N]

FOLDER has a `manifest.tsv` with the columns `file`, `kind` (yes, no or number) and `text`, and files named as in AN4,
with the speaker in the middle. Speakers are split into two parts by a checksum, so that one can be kept out of tuning.
"""

import argparse
import asyncio
import csv
import re
import sys
import zlib
from pathlib import Path

from livekit import rtc
from livekit.agents import stt

from benchmarks.targets import Target, report
from voice_agent.conversation.clips import SAMPLE_RATE, transcribed
from voice_agent.language.dictation import normalised
from voice_agent.models.local.stt import Transcriber
from voice_agent.runtime import audio, g711
from voice_agent.runtime.settings import Settings

PARTS = ("tuning", "held-out")
ANSWERS = {"yes": {"yes", "yeah", "yep"}, "no": {"no", "nope"}}


class Local:
    """The local recogniser, without its server."""

    streams = False

    def __init__(self, threads: int) -> None:
        self._transcriber = Transcriber(Settings().cache / "models/stt/whisper-base", threads)

    async def recognize(self, frames):
        text = self._transcriber.transcribe(rtc.combine_audio_frames(frames).to_wav_bytes(), "en").text
        said = stt.SpeechData(language="en", text=text)
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[said])


async def heard(file: Path, recognizer: Local) -> str:
    """What a call would be given of this recording."""
    by_telephone = g711.transmitted(audio.read(file, g711.SAMPLE_RATE), SAMPLE_RATE)
    return " ".join(await transcribed(by_telephone, recognizer))


def part_of(file: str) -> str:
    return PARTS[zlib.crc32(file.split("-")[1].encode()) % 2]


def digits(text: str) -> str:
    return re.sub(r"\D", "", normalised(text, "en"))


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def is_right(clip: dict[str, str]) -> bool:
    if clip["kind"] == "number":
        return digits(clip["heard"]) == digits(clip["text"])
    return bool(clip["heard"]) and words(clip["heard"]) <= ANSWERS[clip["kind"]]


def targets(name: str, clips: list[dict[str, str]]) -> list[Target]:
    def share(measure, among, least):
        right = sum(map(is_right, among))
        figure = f"{right} of {len(among)} ({right / max(len(among), 1):.0%})"
        return Target(f"{measure}, {name}", f"{least:.0%}", figure, right >= least * len(among) > 0)

    answers = [clip for clip in clips if clip["kind"] in ANSWERS]
    opposite = sum(bool(words(c["heard"]) & ANSWERS["no" if c["kind"] == "yes" else "yes"]) for c in answers)
    return [
        share("Yes and no heard", answers, 0.95),
        Target(f"Heard as the opposite, {name}", "none", str(opposite), not opposite),
        share("Numbers with every digit right", [clip for clip in clips if clip["kind"] == "number"], 0.9),
    ]


async def main(folder: Path, parts: tuple[str, ...], threads: int) -> int:
    recognizer = Local(threads)
    with (folder / "manifest.tsv").open(newline="") as manifest:
        clips = [row for row in csv.DictReader(manifest, delimiter="\t") if part_of(row["file"]) in parts]
    for clip in clips:
        clip["heard"] = await heard(folder / clip["file"], recognizer)
        if not is_right(clip):
            print(f"{clip['file']}: {clip['text']!r} was heard as {clip['heard']!r}", flush=True)
    found = [one for part in parts for one in targets(part, [c for c in clips if part_of(c["file"]) == part])]
    return report(found + (targets("all", clips) if len(parts) > 1 else []))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    sys.exit(asyncio.run(main(given.folder, (given.part,) if given.part else PARTS, given.threads)))
