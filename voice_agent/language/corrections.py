"""What code says when a reply has claimed an act that no tool did."""

from voice_agent.language.claims import Act
from voice_agent.language.packs import ByLanguage, Pack
from voice_agent.language.phrases import LANGUAGES


class _Corrections(Pack, frozen=True):
    said: dict[Act, str]


# By the name of a phrasebook's language.
CORRECTIONS = {
    LANGUAGES[code].name: one.said for code, one in ByLanguage(_Corrections, "corrections").items()
}
