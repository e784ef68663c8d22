"""How a line would take given words or audio."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import table
from voice_agent.language.phrases import LANGUAGES
from voice_agent.language.pickup import Pickup
from voice_agent.runtime.text_files import read_text

app = group()


class Asked(StrEnum):
    CONSENT = "consent"
    CONFIRM = "confirm"
    APPROVE = "approve"
    NONE = "none"
    PICKUP = "pickup"


@command(app)
async def understand(
    ctx: CommandContext,
    question: Annotated[
        str,
        typer.Option(
            metavar="Q",
            help="What the words answer: consent, confirm, approve, pickup, or none for any other turn.",
        ),
    ],
    more_clips: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="More clips.")] = None,
    language: Annotated[
        str, typer.Option(metavar="L", help=f"The call's language: {', '.join(LANGUAGES)}.")
    ] = "en",
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="One turn a line, with tabs between its pieces."),
    ] = None,
    audio: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Clips of one turn each, heard as by telephone.")
    ] = None,
) -> None:
    """Show how a call would take these words, or this audio.

    An answer to consent, confirm (a message's read-back) or approve (a tool call's) is yes, no or unclear. A
    pickup is person or machine. Any other turn is talk, maybe_withdraw or withdraw.

    A turn is a yes if it begins with assent and nothing later takes that back. For consent and approve, a yes
    with an addition or a "but" is unclear. Capitals and punctuation are ignored, except for a question mark
    at the end.
    """
    from voice_agent.models import intent  # noqa: PLC0415

    asked, code = one_of(Asked, question, "question"), language.strip().lower()
    if code not in LANGUAGES:
        raise InvalidInputError(
            f"There is no language {language!r}.", f"Choose from: {', '.join(LANGUAGES)}."
        )
    if (file is None) == (not audio) or (file and more_clips):
        raise InvalidInputError(
            "This needs either words or audio.", "Give one --file FILE, or --audio with one or more files."
        )
    if file:
        if not (text := read_text(file, ctx.settings.import_bytes)):
            raise InvalidInputError(f"{file} is empty.", "Write one turn on each line.")
        if "\0" in text:
            raise InvalidInputError(f"{file} is not text.", "For a recording, use --audio.")
        turns = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    else:
        from voice_agent.services.transcription import transcribed  # noqa: PLC0415

        async with ctx.opened() as (database, _, agent):
            turns = await transcribed(
                database, ctx.settings, agent, code, [*(audio or ()), *(more_clips or ())]
            )
    results = [{"text": turn, "meaning": _meaning(turn, asked, code)} for turn in map(intent.joined, turns)]
    ctx.show(results, table(("meaning", "text"), [(one["meaning"], one["text"]) for one in results]))


def _meaning(turn: str, asked: Asked, language: str) -> str:
    from voice_agent.models import intent  # noqa: PLC0415

    if asked is Asked.NONE:
        return intent.withdrawal(turn)
    if asked is Asked.PICKUP:
        return "person" if intent.pickup(turn) is Pickup.PERSON else "machine"
    return intent.answer(turn, intent.Question(asked), language).answer
