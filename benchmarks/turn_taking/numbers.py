"""Is a dictated number cut in two? Its groups are pulled apart, as by someone who has to look each one up."""

import numpy as np

from benchmarks.short_answers import part_of
from benchmarks.targets import Target
from benchmarks.turn_taking.dialogues import LEAD_IN, LEAD_OUT, stretches_of
from benchmarks.turn_taking.recordings import by_telephone, rows
from benchmarks.turn_taking.transcripts import heard
from voice_agent.conversation.clips import SAMPLE_RATE
from voice_agent.conversation.turn_detection import wait_seconds
from voice_agent.language.phrases import ENGLISH
from voice_agent.runtime.settings import Settings

QUESTIONS = ("What is your phone number?", "How can I help?", "Shall I take a message?", "")
_GAP_SECONDS = 2
_WINDOW = SAMPLE_RATE // 100
# Shorter silences are mostly inside a word.
_LEAST_WINDOWS = 10
_QUIET_SHARE = 0.06


def groups(samples):
    """Split at the speaker's own silences, the two longest."""
    levels = samples[: len(samples) // _WINDOW * _WINDOW].reshape(-1, _WINDOW).std(axis=1)
    loud = np.flatnonzero(levels > _QUIET_SHARE * levels.max())
    gaps = np.diff(loud)
    longest = [at for at in np.argsort(-gaps, kind="stable")[:2] if gaps[at] > _LEAST_WINDOWS]
    return np.split(samples, sorted((loud[at] + loud[at + 1]) // 2 * _WINDOW for at in longest))


async def beginnings(file):
    """The words so far at each pause inside the number."""
    gap = np.zeros(_GAP_SECONDS * SAMPLE_RATE, np.int16)
    apart = np.concatenate([part for group in groups(by_telephone(file)) for part in (gap, group)])
    said = []
    for stretch in (await stretches_of(apart))[:-1]:
        start, end = (round(at * SAMPLE_RATE) for at in (stretch.start - LEAD_IN, stretch.end + LEAD_OUT))
        said.append(await heard(apart[start:end]))
    return [" ".join(said[: at + 1]).strip() for at in range(len(said)) if any(said[: at + 1])]


async def targets(folder, part):
    print(
        f"Numbers: AN4's groups of digits are put {_GAP_SECONDS} s apart, after {len(QUESTIONS)} questions each."
    )
    settings, paused, cut = Settings(), 0, 0
    for clip in rows(folder / "manifest.tsv"):
        if clip["kind"] == "number" and part_of(clip["file"]) == part:
            so_far = await beginnings(folder / clip["file"])
            early = [
                (asked, said)
                for asked in QUESTIONS
                for said in so_far
                if wait_seconds(asked, said, ENGLISH, settings) < _GAP_SECONDS + LEAD_IN
            ]
            for asked, said in early[:1]:
                print(f"  {clip['text']!r} is cut at {said!r} after {asked!r}")
            paused, cut = paused + bool(so_far), cut + bool(early)
    return [Target("Dictated numbers cut in two", "none", f"{cut} of {paused}", cut == 0 < paused)]
