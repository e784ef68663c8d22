"""How PINs are hashed, and how one entry is compared with those of all contacts.

An account's contacts share a salt, so that an entry is hashed once however many they are. A PIN that was stored with
a salt of its own costs one hashing more, until its contact keys it in or is given it again.
"""

import asyncio
import hashlib
import hmac
import secrets
from collections.abc import Sequence
from uuid import UUID

from knowledge import notices
from knowledge.database import Scope

# Each takes up to a tenth of a second, while the caller waits.
MOST_SALTS = 8
NOTICE = "old_pins"
_SALT_BYTES = 16
_MOST_NAMED = 20


async def hash_of(pin: str) -> bytes:
    """With a salt of its own, for a PIN that is only ever compared alone."""
    return await asyncio.to_thread(_hashed, pin, secrets.token_bytes(_SALT_BYTES))


async def hash_for_contact(scope: Scope, pin: str) -> bytes:
    return await asyncio.to_thread(_hashed, pin, await scope.value("pins.salt"))


async def among(entered: str, hashes: Sequence[bytes]) -> list[bytes]:
    """Those that are of these digits."""
    of_entry = {salt: await asyncio.to_thread(_hashed, entered, salt) for salt in _salts(hashes)}
    return [one for one in hashes if hmac.compare_digest(one, of_entry[one[:_SALT_BYTES]])]


def too_slow_to_compare(hashes: Sequence[bytes]) -> bool:
    return len(_salts(hashes)) > MOST_SALTS


async def share_salt(scope: Scope, contact_id: UUID, pin: str, pin_hash: bytes) -> None:
    """For a PIN that has just matched this hash. If it has been changed since, the new one stays."""
    if not pin_hash.startswith(await scope.value("pins.salt")):
        rehashed = await hash_for_contact(scope, pin)
        await scope.run("pins.same_pin", str(contact_id))
        await scope.run("pins.rehash", contact_id, pin_hash, rehashed)
        await scope.run("pins.same_pin", "")


async def tell_of_own_salts(scope: Scope) -> None:
    names = [name for (name,) in await scope.records("pins.with_own_salt")]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    text = (
        f"A caller was asked to say digits instead of keying them. {len(names)} contacts have a PIN from an earlier "
        "release, and so many cannot be told from other digits in time. The PINs still work, and each is brought up "
        "to date when its contact keys it in, or when you give it again with `voice-agent contact set NAME --pin`. "
        f"Keyed digits are taken again once fewer than {MOST_SALTS} are left: {', '.join(names[:_MOST_NAMED])}{more}."
    )
    await notices.post(scope, NOTICE, str(len(names)), text)


def _salts(hashes: Sequence[bytes]) -> set[bytes]:
    return {one[:_SALT_BYTES] for one in hashes}


def _hashed(pin: str, salt: bytes) -> bytes:
    return salt + hashlib.scrypt(pin.encode(), salt=salt, n=2**14, r=8, p=1, dklen=32)
