import io
import wave

import numpy as np
import openai
import pytest

from tests.rig.words import mostly_heard
from voice_agent.models.local.catalog import DEFAULTS


def as_wav(samples, rate):
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setparams((1, 2, rate, 0, "NONE", ""))
        recording.writeframes(samples)
    return file.getvalue()


async def transcribe(client, recording, **options):
    return await client.audio.transcriptions.create(
        model=DEFAULTS["stt"], file=("a.wav", recording), **options
    )


async def speak(client, text, response_format):
    speech = await client.audio.speech.create(
        model=DEFAULTS["tts"], voice="any", input=text, response_format=response_format
    )
    return speech.content


async def test_pcm_speech_played_at_24_khz_is_understood_and_its_language_detected(client):
    said = "Good morning. The weather is nice today."
    samples = await speak(client, said, "pcm")
    heard = await transcribe(client, as_wav(samples, 24_000), response_format="verbose_json")
    assert mostly_heard(said, heard.text), heard.text
    assert heard.language == "en"
    assert heard.duration == pytest.approx(len(samples) / 48_000, abs=0.01)
    assert 0 <= heard.segments[0].start < heard.segments[-1].end <= heard.duration


@pytest.mark.parametrize("text", ["Hello.", "", "…"])
async def test_wav_speech_is_mono_at_24_khz_and_never_empty(client, text):
    with wave.open(io.BytesIO(await speak(client, text, "wav"))) as recording:
        assert recording.getparams()[:3] == (1, 2, 24_000)
        assert recording.getnframes() > 0


@pytest.mark.parametrize(("seconds", "level"), [(0, 0), (2, 0), (2, 100), (2, 5000)])
async def test_silence_and_noise_give_no_words(client, seconds, level):
    noise = np.random.default_rng(0).normal(0, level, seconds * 16_000).astype("<i2")
    for prompt in ("", "Glossary: Niamh Okafor."):
        assert (
            await transcribe(client, as_wav(noise.tobytes(), 16_000), response_format="text", prompt=prompt)
            == ""
        )


async def test_a_file_that_is_not_audio_is_refused(client):
    with pytest.raises(openai.BadRequestError, match="not audio"):
        await transcribe(client, b"plain text")


async def test_a_language_may_have_a_region_and_an_unknown_one_is_refused(client):
    silence = as_wav(bytes(3200), 16_000)
    heard = await transcribe(client, silence, language="de-AT", response_format="verbose_json")
    assert heard.language == "de"
    with pytest.raises(openai.BadRequestError, match="ISO 639-1"):
        await transcribe(client, silence, language="klingon")


@pytest.mark.slow
@pytest.mark.parametrize(("others", "language"), [("en,fr", "en"), ("", "es")])
async def test_speech_is_read_in_another_language_only_if_that_is_offered(client, others, language):
    english = await speak(client, "What time do you open tomorrow morning?", "wav")
    options = {"response_format": "verbose_json", "extra_query": {"other_languages": others}}

    assert (await transcribe(client, english, language="es", **options)).language == language
