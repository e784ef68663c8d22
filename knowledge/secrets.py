"""Keys that an account stored, encrypted under a key that the database never sees."""

import base64
import hashlib
import hmac
import re
from datetime import datetime

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from pydantic import SecretStr

from knowledge.database import Scope
from policy.errors import InvalidInputError, NotFoundError, UnavailableError

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,63}")
_KEY = re.compile(r"[!-~]{1,8192}")


class Vault:
    def __init__(self, secret_key: str, *others: str) -> None:
        """The others only open, so that processes can change over to a new key one by one."""
        self._digest_key = hashlib.sha256(f"digest {secret_key}".encode()).digest()
        self._cipher = _cipher_of(secret_key)
        self._any_cipher = MultiFernet([self._cipher, *map(_cipher_of, others)])

    def seal(self, value: str) -> bytes:
        return self._cipher.encrypt(value.encode())

    def digest(self, value: str) -> str:
        """One that cannot be guessed at without the secret key."""
        return hmac.new(self._digest_key, value.encode(), "sha256").hexdigest()

    def try_open(self, ciphertext: bytes) -> str | None:
        """None if it was sealed under another secret key."""
        return _opened(self._any_cipher, ciphertext)

    def is_current(self, ciphertext: bytes) -> bool:
        return _opened(self._cipher, ciphertext) is not None

    def open(self, name: str, ciphertext: bytes) -> SecretStr:
        if (value := self.try_open(ciphertext)) is None:
            raise UnavailableError(
                f"The stored key {name!r} was encrypted under another secret key.",
                f"Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or store it again with `voice-agent key set {name}`.",
            )
        return SecretStr(value)


def _cipher_of(secret_key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret_key.encode()).digest()))


def _opened(cipher: Fernet | MultiFernet, ciphertext: bytes) -> str | None:
    try:
        return cipher.decrypt(ciphertext).decode()
    except InvalidToken:
        return None


def key_name(name: str) -> str:
    name = name.strip().lower()
    if not _NAME.fullmatch(name):
        # Not repeated here: people paste the key where its name belongs.
        raise InvalidInputError(
            "A key's name has up to 64 letters, digits, dots, dashes or underscores.",
            "Name the provider, as in `voice-agent key set openai`.",
        )
    return name


async def store(scope: Scope, vault: Vault, name: str, key: str) -> None:
    key = key.strip("\ufeff \t\r\n\"'")
    if not _KEY.fullmatch(key):
        raise InvalidInputError(
            "The key is empty, or holds a space or a character that no key has.", "Paste the key alone."
        )
    stored = (await sealed(scope)).get(name := key_name(name))
    # A restore drops a key that was replaced, and the same one again replaces nothing.
    if not (stored and vault.try_open(stored) == key):
        await scope.run("secrets.store", name, vault.seal(key))


async def sealed(scope: Scope) -> dict[str, bytes]:
    return {record["name"]: record["ciphertext"] for record in await scope.records("secrets.list")}


async def stored_at(scope: Scope) -> dict[str, datetime]:
    return {row["name"]: row["updated_at"] for row in await scope.records("secrets.versions")}


async def remove(scope: Scope, name: str) -> None:
    if not await scope.value("secrets.remove", key_name(name)):
        raise NotFoundError("No key of that name is stored.", "`voice-agent key list` shows them.")
