from pathlib import Path

import pytest

from benchmarks import short_answers

FOLDER = Path(__file__).parents[3] / "shared/data/short-answers"
# A soft yes, a no, and a number whose first reading lacks a digit. The benchmark itself hears them all.
CLIPS = [
    {"file": "an251-fash-b.wav", "kind": "yes", "text": "yes"},
    {"file": "an416-fjlp-b.wav", "kind": "no", "text": "no"},
    {"file": "cen7-mcen-b.wav", "kind": "number", "text": "5216055"},
]


@pytest.mark.local_models
@pytest.mark.skipif(not FOLDER.is_dir(), reason="It needs outside data: the clips of short answers.")
async def test_a_recorded_yes_no_and_number_are_heard_at_telephone_quality():
    """They go through no room, so the recogniser is given the same samples every time."""
    recognizer = short_answers.Local(threads=1)
    clips = [clip | {"heard": await short_answers.heard(FOLDER / clip["file"], recognizer)} for clip in CLIPS]

    assert [target.met for target in short_answers.targets("all", clips)] == [True] * 3, clips
