"""The options of `line add` that say how a line's calls come in, and the files and passwords that go with them."""

from pathlib import Path
from typing import Annotated

import typer

from policy.errors import InvalidInputError
from voice_agent.cli.command import ask_secret
from voice_agent.runtime import user_paths

Text = str | None

Register = Annotated[
    Text,
    typer.Option(
        metavar="sip:USER@HOST[:PORT]", help="Register at a router, a PBX or a SIP provider, as a phone does."
    ),
]
PasswordFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        readable=False,
        help="It holds the SIP password, Twilio's auth token or Telnyx's API key, and nothing else.",
    ),
]
Transport = Annotated[
    Text,
    typer.Option(
        help="For --register: udp (the default), tcp or tls. With tls, audio is encrypted too (SRTP)."
    ),
]
AuthUsername = Annotated[
    Text, typer.Option(help="For --register: the name for the password, if that is not USER.")
]
Proxy = Annotated[
    Text, typer.Option(metavar="HOST[:PORT]", help="For --register: an outbound proxy; '' for none.")
]
AuthorityFile = Annotated[
    Text,
    typer.Option(
        metavar="FILE",
        help="For --register with tls: a private authority's certificate, in PEM; '' for none.",
    ),
]
DialFormat = Annotated[
    Text,
    typer.Option(
        help="For --register: how numbers are dialled. national (the default) is as from a phone in the line's "
        "country, e164 is +4930123456, and digits is 4930123456."
    ),
]
DialPrefix = Annotated[
    Text, typer.Option(metavar="DIGITS", help="For --register: what gets an outside line, such as 9.")
]
Carrier = Annotated[
    Text, typer.Option(help="twilio or telnyx. The number is set up through the carrier's API.")
]
CarrierAccount = Annotated[
    Text, typer.Option(metavar="SID", help="Twilio's account SID, which begins with AC.")
]
PublicUrl = Annotated[
    Text,
    typer.Option(
        metavar="URL", help="For --carrier: the https:// address of your tunnel or proxy to the gateway."
    ),
]
TrunkAddress = Annotated[Text, typer.Option(metavar="HOST[:PORT]", help="Where a trunk's calls out go.")]
TrunkTransport = Annotated[
    Text, typer.Option(help="udp, tcp or tls. With tls, calls in and out must have encrypted audio (SRTP).")
]
TrunkUsername = Annotated[Text, typer.Option(help="For a trunk's calls out. Its password is asked for.")]
InboundUsername = Annotated[Text, typer.Option(help="For a trunk's calls in. Its password is asked for.")]
AllowAddress = Annotated[
    list[str] | None, typer.Option(metavar="CIDR", help="Repeatable: who may send a trunk calls.")
]
Local = Annotated[bool, typer.Option("--local", help="Undo the line's way in, and forget its passwords.")]


def read_password(path: Path) -> str:
    if str(path) == "-":
        return ask_password("Password")
    if not path.exists():
        # What was typed may be the password itself.
        raise InvalidInputError(
            "The file that --password-file names does not exist.",
            "Check its path, or leave it out to be asked.",
        )
    written = [line.strip() for line in _read(path, 4096).split("\n") if line.strip()]
    if len(written) != 1:
        raise InvalidInputError(
            f"{path} has {len(written)} lines." if written else f"{path} is empty.",
            "Put the password in it, and nothing else.",
        )
    return written[0]


def ask_password(label: str) -> str:
    if password := ask_secret(label).removeprefix("\ufeff").strip():
        return password
    raise InvalidInputError(
        f"{label}: nothing was given.",
        "Type it, send it on standard input, or name a file with --password-file.",
    )


def read_authority(path: str) -> str:
    if text := _read(Path(path), 65536).strip():
        return text
    raise InvalidInputError(f"{path} is empty.", "Give the authority's certificate, in PEM.")


def _read(path: Path, most_bytes: int) -> str:
    from voice_agent.runtime.text_files import read_text  # noqa: PLC0415

    return read_text(user_paths.expanded(path), most_bytes)
