"""The English voice speaks for another language's default voice until that one has been downloaded."""

from voice_agent.language.phrases import ENGLISH, LANGUAGES, Phrasebook

VOICE = ENGLISH.local_voice


def language_of(stage: str, model: str) -> Phrasebook | None:
    """None for a model that nothing stands in for."""
    book = LANGUAGES.get(model.partition("_")[0])
    return book if stage == "tts" and book and book.local_voice == model != VOICE else None


def warning(book: Phrasebook, problem: object) -> str:
    return (
        f"The {book.name} voice is missing. {problem} Until `voice-agent model download` gets it, "
        f"the English voice speaks {book.name}, with a strong accent."
    )
