"""What a model's use costs by the prices that come with genai-prices, or else with voice-prices.

Neither is ever asked to fetch newer ones.
"""

from datetime import datetime
from decimal import Decimal

from genai_prices import Usage as LibraryUsage
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelPrice, TieredPrices
from voice_prices import Usage as SpeechUsage
from voice_prices.data_snapshot import get_snapshot as get_speech_snapshot

from knowledge.journal.entries import Usage
from knowledge.model_choices import Stage

# Those that genai-prices lacks.
_SPEECH_PROVIDERS = ("assemblyai", "cartesia", "deepgram", "elevenlabs")


def load() -> None:
    get_snapshot()
    get_speech_snapshot()


def listed_cost(used: Usage, url: str | None, at: datetime) -> float | None:
    """In US dollars. None if the model is not listed, or is billed by something that was not measured."""
    if used.provider in _SPEECH_PROVIDERS and used.stage in (Stage.STT, Stage.TTS):
        return _of_speech(used, url, at)
    try:
        _, model = get_snapshot().find_provider_model(used.model, None, None if url else used.provider, url)
    except LookupError:
        return None
    # A tier is for one very long request, and this is the sum of many short ones.
    rates = {
        name: rate.base if isinstance(rate, TieredPrices) else rate
        for name, rate in vars(model.get_prices(at)).items()
        if rate is not None
    }
    if used.stage == Stage.TTS and "output_mtok" in rates and not used.output_tokens:
        return None
    measured = {
        "input_tokens": used.input_tokens,
        "output_tokens": used.output_tokens,
        "cache_read_tokens": used.cache_read_tokens,
        "cache_write_tokens": used.cache_write_tokens,
        "input_audio_tokens": used.input_audio_tokens
        or (used.input_tokens if used.stage == Stage.STT else 0),
        "output_audio_tokens": used.output_tokens if used.stage == Stage.TTS else used.output_audio_tokens,
        "cache_audio_read_tokens": 0,
        "input_characters": used.characters,
        "audio_seconds": used.audio_seconds,
        "input_audio_seconds": used.audio_seconds if used.stage == Stage.STT else 0,
    }
    try:
        cost = ModelPrice(**rates).calc_price(LibraryUsage(**measured))["total_price"]
    except ValueError:  # such as more cached tokens than tokens
        return None
    return float(cost) if cost or not any(rates.values()) else None


def _of_speech(used: Usage, url: str | None, at: datetime) -> float | None:
    name = used.model.lower()
    if used.provider == "assemblyai" and "streaming" not in name:
        # A call streams, and the bare name has the price for recordings, which is less than half.
        name += "-streaming"
    try:
        provider, model = get_speech_snapshot().find_provider_model(
            name, None, None if url else used.provider, url
        )
    except LookupError:
        return None
    if used.stage == Stage.TTS:
        measured = SpeechUsage(characters=used.characters)
    elif used.provider == "cartesia" and model.id != name:
        # The list takes any recogniser of theirs for the one whose price it has.
        return None
    else:
        measured = SpeechUsage(audio_input_seconds=Decimal(str(used.audio_seconds)))
    # It lists some models with no price, and none of them is free.
    return float(model.calc_price(measured, provider, genai_request_timestamp=at).total_price) or None
