"""Transcriptions and speech."""

import io
import wave
from dataclasses import asdict
from typing import Literal

from aiohttp import BodyPartReader, web
from pydantic import BaseModel, Field

from policy.errors import InvalidInputError
from voice_agent.models.local.loaded import LoadedModels
from voice_agent.models.local.tts import SAMPLE_RATE

MAX_UPLOAD = 25 * 2**20


class TranscriptionRequest(BaseModel):
    file: bytes
    model: str
    language: str = ""
    prompt: str = ""
    response_format: Literal["json", "text", "verbose_json"] = "json"


class SpeechRequest(BaseModel):
    model: str
    input: str = Field(max_length=4096)
    response_format: Literal["pcm", "wav"] = "wav"
    speed: float = Field(1.0, ge=0.25, le=4.0)


async def transcriptions(models: LoadedModels, request: web.Request) -> web.Response:
    asked = TranscriptionRequest.model_validate(await _read_form(request))
    transcriber = await models.transcriber(asked.model)
    others = tuple(filter(None, request.query.get("other_languages", "").split(",")))
    heard = await models.run("stt", transcriber.transcribe, asked.file, asked.language, asked.prompt, others)
    if asked.response_format == "text":
        return web.Response(text=heard.text)
    if asked.response_format == "json":
        return web.json_response({"text": heard.text})
    segments = [
        {"id": number, "seek": 0, "temperature": 0.0, **asdict(segment)}
        for number, segment in enumerate(heard.segments)
    ]
    details = {"task": "transcribe", "language": heard.language, "duration": heard.duration}
    return web.json_response({**details, "text": heard.text, "segments": segments})


async def _read_form(request: web.Request) -> dict[str, bytes | str]:
    """In memory: aiohttp's own `post()` would put the recording in a temporary file."""
    fields: dict[str, bytes | str] = {}
    size = 0
    try:
        if request.content_type != "multipart/form-data":
            raise ValueError(request.content_type)
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader):
                raise ValueError("nested form")
            blocks = []
            while block := await part.read_chunk(1 << 16):
                blocks.append(block)
                if (size := size + len(block)) > MAX_UPLOAD:
                    raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD, size)
            content = b"".join(blocks)
            fields[part.name or ""] = content if part.name == "file" else content.decode()
    except ValueError as error:
        raise InvalidInputError("The form cannot be read.", "Send multipart/form-data.") from error
    return fields


async def speech(models: LoadedModels, request: web.Request) -> web.StreamResponse:
    asked = SpeechRequest.model_validate_json(await request.read())
    sentences = (await models.voice(asked.model)).speak(asked.input, asked.speed)

    async def next_sentence() -> bytes | None:
        return await models.run("tts", next, sentences, None)

    if asked.response_format == "wav":
        file = io.BytesIO()
        with wave.open(file, "wb") as recording:
            recording.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            while (samples := await next_sentence()) is not None:
                recording.writeframes(samples)
        return web.Response(body=file.getvalue(), content_type="audio/wav")

    samples = await next_sentence()
    response = web.StreamResponse(headers={"Content-Type": "audio/pcm"})
    await response.prepare(request)
    while samples is not None:
        await response.write(samples)
        samples = await next_sentence()
    return response
