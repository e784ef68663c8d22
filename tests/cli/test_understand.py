import numpy as np
import pytest

from tests.rig.models import ScriptedModels
from tests.rig.owner import SPEECH
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.runtime import audio


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_each_line_of_a_file_has_one_result_however_it_was_saved(home, tmp_path, encoding):
    file = tmp_path / "answers.txt"
    file.write_bytes("Yes, that\u2019s right.\r\n\r\nYes.\tBut the number is wrong.\r\n".encode(encoding))

    assert await home.json("understand", "--question", "confirm", "--file", file) == [
        {"text": "Yes, that\u2019s right.", "meaning": "yes"},
        {"text": "", "meaning": "unclear"},
        {"text": "Yes. But the number is wrong.", "meaning": "no"},
    ]


@pytest.mark.parametrize(
    ("options", "meanings"),
    [
        (["none"], {"I opt out.": "withdraw", "Delete that.": "maybe_withdraw", "I didn't save it.": "talk"}),
        (["pickup"], {"Hello?": "person", "The mailbox is full.": "machine"}),
        (["consent", "--language", "de"], {"Ja, gerne.": "yes", "Bitte nicht\taufzeichnen.": "no"}),
    ],
)
async def test_each_question_has_its_own_meanings(home, tmp_path, options, meanings):
    (file := tmp_path / "turns.txt").write_text("\n".join(meanings))

    results = await home.json("understand", "--question", *options, "--file", file)

    assert [one["meaning"] for one in results] == list(meanings.values())


async def test_wrong_input_is_refused_with_its_cause(home, tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    asking = ("understand", "--question", "confirm")

    assert "either words or audio" in await home.fails(*asking)
    assert "is empty" in await home.fails(*asking, "--file", empty)
    assert "en, de" in await home.fails(*asking, "--language", "sv", "--file", empty)


async def test_clips_go_through_the_voice_detector_to_the_lines_recogniser(home, tmp_path):
    audio.write_wav(silence := tmp_path / "silence.wav", np.zeros(8000, np.int16), 8000)
    audio.write_wav(speech := tmp_path / "speech.wav", SPEECH, SAMPLE_RATE)
    async with ScriptedModels() as models:
        models.transcripts.append("Yes, please.")
        results = await home.json(
            "understand", "--question", "consent", "--audio", silence, speech, OPENAI_BASE_URL=models.url
        )

    assert results == [{"text": "", "meaning": "unclear"}, {"text": "Yes, please.", "meaning": "yes"}]
