"""A command's way from a session to its agent's host, which may be on another machine, and the answer's way back.

Postgres is all that the two share, and a call without consent may leave no word there. So each request is encrypted
under a key that both derive from key pairs in their memory, and that nobody can derive afterwards.
"""

import asyncio
import contextlib
import os
from typing import Any, NamedTuple
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pydantic import BaseModel

from knowledge.agents import Agent
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.fleet.origins import Origin

_LOOK_SECONDS = 0.04
_NONCE_BYTES = 12


class Question(BaseModel, frozen=True):
    command: str
    # Of the role as the session's snapshot has it.
    fingerprint: str
    arguments: dict[str, Any]
    origin: Origin


class Answer(BaseModel, frozen=True):
    text: str
    failed: bool = False
    # It was cut off, and may have had its effect.
    unknown: bool = False


class KeyPair:
    def __init__(self) -> None:
        self._private = X25519PrivateKey.generate()
        self.public = self._private.public_key().public_bytes_raw()

    def seal(self, other: bytes, message: BaseModel) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher(other).encrypt(nonce, message.model_dump_json().encode(), None)

    def open(self, other: bytes, sealed: bytes) -> bytes:
        return self._cipher(other).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)

    def _cipher(self, other: bytes) -> ChaCha20Poly1305:
        shared = self._private.exchange(X25519PublicKey.from_public_bytes(other))
        return ChaCha20Poly1305(HKDF(SHA256(), 32, None, b"voice-agent role request").derive(shared))


class ClaimedRequest(NamedTuple):
    id: UUID
    sender: bytes
    question: Question


async def ask(database: Database, agent: Agent, host: bytes, question: Question, seconds: float) -> Answer:
    """It waits until it is cancelled. No host takes the request up after `seconds`."""
    keys = KeyPair()
    async with database.account(agent.account_id) as scope:
        request_id = await scope.value(
            "fleet.ask", agent.id, host, keys.public, keys.seal(host, question), seconds
        )
    while True:
        await asyncio.sleep(_LOOK_SECONDS)
        with contextlib.suppress(DatabaseAwayError):
            async with database.account(agent.account_id) as scope:
                sealed = await scope.value("fleet.take_answer", request_id)
            if sealed:
                return Answer.model_validate_json(keys.open(host, sealed))


async def take(scope: Scope, agent_id: UUID, keys: KeyPair) -> list[ClaimedRequest]:
    """Each is taken once."""
    return [
        ClaimedRequest(request_id, sender, Question.model_validate_json(keys.open(sender, sealed)))
        for request_id, sender, sealed in await scope.records("fleet.take_requests", agent_id, keys.public)
    ]


async def answer(scope: Scope, keys: KeyPair, request: ClaimedRequest, given: Answer) -> None:
    await scope.run("fleet.answer", request.id, keys.seal(request.sender, given))
