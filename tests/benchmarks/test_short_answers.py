import csv
from pathlib import Path

import pytest

from benchmarks import short_answers

FOLDER = Path(__file__).parents[3] / "shared/data/short-answers"


@pytest.mark.local_models
@pytest.mark.skipif(not FOLDER.is_dir(), reason="It needs outside data: the clips of short answers.")
async def test_recorded_yes_and_no_are_heard_at_telephone_quality(local_models):
    recognizer = short_answers.Local(threads=1)
    with (FOLDER / "manifest.tsv").open(newline="") as manifest:
        clips = [row for row in csv.DictReader(manifest, delimiter="\t") if row["kind"] != "number"]
    for clip in clips:
        clip["heard"] = await short_answers.heard(FOLDER / clip["file"], recognizer)

    heard, opposite, _ = short_answers.targets("all", clips)
    assert heard.met, heard.figure
    assert opposite.met, opposite.figure
