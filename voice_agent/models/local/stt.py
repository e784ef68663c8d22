"""Speech to text with Whisper."""

import io
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

from policy.errors import InvalidInputError
from voice_agent.language import glossary
from voice_agent.language.dictation import normalised
from voice_agent.models.local.short_words import hints_for, is_common

_RATE = 16_000
_MAX_SECONDS = 30 * 60
# Whisper was trained on windows of 30 s and its encoder's cost follows the window, not the speech.
_FULL_WINDOW = 30
_SHORT_WINDOW = 10
_LONGEST_SHORT_WINDOW = 20
# In a short window Whisper needs silence after the speech to see that it has ended.
_SHORT_MARGIN = 2
_DOUBTFUL_LOGPROB = -1.0
_SURE_LOGPROB = -0.6
# With the quiet around it, this holds a word or two.
_WORD_SECONDS = 2.5
# How likely Whisper may think it that a doubtful word is no speech at all.
_NO_SPEECH, _NO_SPEECH_IN_A_WORD = 0.6, 0.45
# A hint turns noise into the hinted word, so it is given only for what was plainly speech without it.
_NO_SPEECH_FOR_A_HINT = 0.35
# How many times as likely another language has to be than the expected one. A word or two can sound like any.
_ODDS_OF_STAYING, _ODDS_OF_STAYING_IN_A_WORD = 2, 10
# Of a North American number, without and with its area code.
_PHONE_DIGITS = (7, 10)
_SPEECH = VadOptions(threshold=0.4, min_silence_duration_ms=2000, speech_pad_ms=400, max_speech_duration_s=28)
# Silero and Whisper both miss the start of a word that has no quiet before it.
_QUIET = np.zeros(_RATE * 3 // 10, np.float32)
_CONTAINERS = "wav,flac,mp3,ogg,mov,matroska,aac"


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    text: str
    tokens: list[int]
    avg_logprob: float
    no_speech_prob: float
    compression_ratio: float

    @property
    def loops(self) -> bool:
        return self.compression_ratio > 2.4


@dataclass(frozen=True)
class Transcript:
    language: str
    duration: float
    segments: list[Segment]

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


class Transcriber:
    def __init__(self, folder: Path, threads: int) -> None:
        self._whisper = WhisperModel(
            str(folder), device="cpu", compute_type="int8", cpu_threads=threads, local_files_only=True
        )
        # The tiny model cannot read a window of any other length than it was trained on.
        self._reads_short_windows = folder.name != "whisper-tiny"
        vocabulary = self._whisper.hf_tokenizer.get_vocab()
        self._figures = [token for text, token in vocabulary.items() if re.fullmatch(r"Ġ?[0-9]+", text)]
        get_speech_timestamps(_QUIET, _SPEECH)
        self._read(self._encode(_QUIET, _SHORT_WINDOW), "en", "", 0, 0.1)

    def transcribe(
        self, recording: bytes, language: str = "", prompt: str = "", others: Sequence[str] = ()
    ) -> Transcript:
        """It is read in one of the `others` only if that is plainly what is spoken."""
        language = language.replace("_", "-").partition("-")[0].lower()
        if {language, *others} - {"", *self._whisper.supported_languages}:
            raise InvalidInputError(
                "Whisper does not know that language.", "Give an ISO 639-1 code, such as en."
            )
        audio = _decode(recording)
        segments = []
        padded = np.concatenate((_QUIET, audio, _QUIET))
        duration, lead = len(audio) / _RATE, len(_QUIET) / _RATE
        # Given anything but speech, Whisper makes words up.
        for span in get_speech_timestamps(padded, _SPEECH):
            speech = padded[span["start"] : span["end"]]
            segment, language = self._hear(speech, span["start"] / _RATE - lead, language, prompt, others)
            segment = replace(segment, start=max(segment.start, 0.0), end=min(segment.end, duration))
            most = _NO_SPEECH if len(speech) > _WORD_SECONDS * _RATE else _NO_SPEECH_IN_A_WORD
            invented = segment.no_speech_prob > most and segment.avg_logprob < _DOUBTFUL_LOGPROB
            if any(map(str.isalnum, segment.text)) and not invented:
                segments.append(segment)
        return Transcript(language or "en", duration, segments)

    def _hear(
        self, audio: NDArray[np.float32], start: float, language: str, prompt: str, others: Sequence[str]
    ) -> tuple[Segment, str]:
        seconds = len(audio) / _RATE
        terms = glossary.terms_in(prompt)
        prompt = "" if terms else prompt
        fitted = max(math.ceil(seconds) + _SHORT_MARGIN, _SHORT_WINDOW)
        short = self._reads_short_windows and fitted <= _LONGEST_SHORT_WINDOW
        for window in (fitted, _FULL_WINDOW) if short else (_FULL_WINDOW,):
            encoded = self._encode(audio, window)
            spoken = self._language_of(encoded, seconds, language, others)
            segment = self._read(encoded, spoken, prompt, start, seconds)
            # A word or two score low in any window, so a second try would only cost time.
            doubtful = segment.avg_logprob < _DOUBTFUL_LOGPROB and seconds > _WORD_SECONDS
            if not (doubtful or segment.loops or _repeats(segment.text)):
                break
        if not prompt and len(segment.text.split()) == 1 and seconds <= _WORD_SECONDS:
            segment = self._as_short_word(encoded, spoken, segment)
        if terms:
            segment = self._with_terms(encoded, spoken, segment, terms)
        if spoken == "en":
            segment = self._as_phone_number(encoded, segment)
        return segment, spoken

    def _language_of(self, encoded: Any, seconds: float, expected: str, others: Sequence[str]) -> str:
        if expected and not others:
            return expected
        chances = {
            name.strip("<|>"): chance for name, chance in self._whisper.model.detect_language(encoded)[0]
        }
        if expected:
            chances = {code: chances[code] for code in (expected, *others)}
            chances[expected] *= _ODDS_OF_STAYING if seconds > _WORD_SECONDS else _ODDS_OF_STAYING_IN_A_WORD
        return str(max(chances, key=chances.__getitem__))

    def _as_short_word(self, encoded: Any, language: str, first: Segment) -> Segment:
        if first.no_speech_prob > _NO_SPEECH_FOR_A_HINT:
            return first
        for hint in hints_for(first.text, first.avg_logprob, language):
            second = self._read(encoded, language, hint.prompt, first.start, 0)
            least = max(first.avg_logprob, _SURE_LOGPROB) if hint.must_improve else _SURE_LOGPROB
            if hint.names(second.text) and second.avg_logprob > least:
                return replace(second, end=first.end)
        return first

    def _with_terms(self, encoded: Any, language: str, first: Segment, terms: list[str]) -> Segment:
        """A long prompt is slow, and Whisper repeats it. So it is given only the terms that it has nearly heard."""
        if first.no_speech_prob > _NO_SPEECH_FOR_A_HINT:
            return first
        if not (alike := glossary.misheard(first.text, terms)):
            return first
        second = self._read(
            encoded, language, glossary.as_prompt(alike), first.start, first.end - first.start
        )
        lost = set(glossary.words(first.text)) - set(glossary.words(second.text))
        # No name takes the place of an answer, as "Noah" might of "no".
        if second.avg_logprob <= first.avg_logprob or any(is_common(word, language) for word in lost):
            return first
        return second if glossary.only_adds(alike, first.text, second.text) else first

    def _as_phone_number(self, encoded: Any, first: Segment) -> Segment:
        """Writing figures, Whisper drops or doubles a digit, as in 655 for "sixty fifty five". In words it may not."""
        count = _digit_count(first.text)
        # A digit may also have become a word, as in "268 for 161".
        if sum(map(str.isalpha, first.text)) > len("for") or min(abs(count - n) for n in _PHONE_DIGITS) != 1:
            return first
        second = self._read(encoded, "en", "", first.start, first.end - first.start, self._figures)
        text = normalised(second.text, "en")
        whole = _digit_count(text) in _PHONE_DIGITS and abs(_digit_count(text) - count) == 1
        return replace(second, text=text) if whole and not re.search(r"[^\d\W]", text) else first

    def _encode(self, audio: NDArray[np.float32], window: int) -> Any:
        padded = np.pad(audio, (0, max(window * _RATE - len(audio), 0)))
        return self._whisper.encode(self._whisper.feature_extractor(padded)[:, : window * 100])

    def _read(
        self,
        encoded: Any,
        language: str,
        prompt: str,
        start: float,
        seconds: float,
        without: Sequence[int] = (),
    ) -> Segment:
        tokenizer = Tokenizer(self._whisper.hf_tokenizer, True, task="transcribe", language=language)
        hint = tokenizer.encode(f" {prompt.strip()}")[-100:] if prompt.strip() else []
        opening = self._whisper.get_prompt(tokenizer, hint, without_timestamps=True)
        # Nobody speaks faster than this, so a loop ends early. CTranslate2 generates half of `max_length`.
        limit = min(2 * (len(opening) + 8 + int(seconds * 15)), 448)
        (result,) = self._whisper.model.generate(
            encoded,
            [opening],
            beam_size=1,
            max_length=limit,
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=[-1, *without],
        )
        tokens = result.sequences_ids[0]
        text = tokenizer.decode(tokens).strip()
        compression = len(text.encode()) / len(zlib.compress(text.encode()))
        return Segment(
            start, start + seconds, text, tokens, result.scores[0], result.no_speech_prob, compression
        )


def _digit_count(text: str) -> int:
    return sum(map(str.isdigit, text))


def _repeats(text: str) -> bool:
    """Whether the opening words come again, which is how a short window goes wrong."""
    words = ["".join(filter(str.isalnum, word)) for word in text.lower().split()]
    return any(words[at : at + min(at, 3)] == words[: min(at, 3)] for at in range(1, len(words)))


def _decode(recording: bytes) -> NDArray[np.float32]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=_RATE, threads=1)
    frames: list[av.AudioFrame] = []
    samples = 0
    try:
        # Playlist formats would have FFmpeg open the files and addresses that they name.
        with av.open(io.BytesIO(recording), "r", options={"format_whitelist": _CONTAINERS}) as container:
            for frame in container.decode(audio=0):
                converted = resampler.resample(frame)
                frames += converted
                samples += sum(part.samples for part in converted)
                if samples > _MAX_SECONDS * _RATE:
                    raise InvalidInputError("The recording is longer than 30 minutes.", "Send it in parts.")
        frames += resampler.resample(None)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise InvalidInputError("The file is not audio.", "Send WAV, FLAC, MP3, Ogg, MP4 or WebM.") from error
    parts = [np.zeros(0), *(frame.to_ndarray()[0] for frame in frames)]
    return np.nan_to_num(np.concatenate(parts, dtype=np.float32))
