"""Language codes in the forms that providers want."""

import re

from voice_agent.language.phrases import LANGUAGES

AUTO = "auto"
_TAG = re.compile(r"([a-z]{2,3})[-_]([a-z]{2})", re.I)


def normalised(language: str) -> str:
    """de_de as de-DE. Any other form is left alone, since some plugins have codes of their own."""
    if tag := _TAG.fullmatch(language):
        return f"{tag[1].lower()}-{tag[2].upper()}"
    return language.lower() if len(language) == 2 or language.lower() == AUTO else language


def base(language: str) -> str:
    return normalised(language).partition("-")[0]


def with_region(language: str) -> str:
    return LANGUAGES[language].locale if language in LANGUAGES else language


def default_voices(provider: str) -> dict[str, str]:
    return {code: voice for code, book in LANGUAGES.items() if (voice := book.provider_voices[provider])}


def is_other_than_english(language: str | None) -> bool:
    return language is not None and base(language) != "en"


def allows(setting: object, language: str) -> bool:
    """Whether a plugin's own setting, one code or a list of them, admits this language."""
    if isinstance(setting, list):
        return language == AUTO or any(allows(one, language) for one in setting)
    return isinstance(setting, str) and base(setting) in (base(language), AUTO, "multi")


def of_voice(voice: str | None) -> str | None:
    """The locale with which Azure's and Google's voices begin, as in de-DE-KatjaNeural."""
    found = re.match(r"[a-z]{2,3}-[A-Z]{2}(?=-)", voice or "")
    return found[0] if found else None
