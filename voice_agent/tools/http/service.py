"""A service: the HTTP tools of one origin, with their secret. It is stored as a server is, encrypted as a whole."""

import base64
import json
import re
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, Field

from knowledge.mcp_servers import Auth, Listed, Server
from knowledge.secrets import Vault
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.tools.http.operation import Operation, Place, may_be_a_header
from voice_agent.tools.mcp import tool_definitions
from voice_agent.tools.mcp.connection import in_urls, scrubbed

BEARER, BASIC = "bearer", "basic"
SECRET_PLACES = "bearer, basic, header:NAME or query:NAME"
MOST_TOOLS = 200
# A shorter one could not be hidden in an answer without hiding other text.
_SHORTEST_SECRET = 6
# A key in a URL is known only by its looks, and `passengers=2` must not hide every 2.
_SHORTEST_KEY_IN_URL = 16


class Service(BaseModel, frozen=True):
    # The scheme, host and port. It never changes, so the secret goes nowhere else.
    origin: str
    operations: tuple[Operation, ...] = ()
    # Each tool that has changed, as it was before, for the owner's review.
    replaced: tuple[Operation, ...] = ()
    secret: str = Field("", repr=False)
    secret_in: str = BEARER
    # Given through the API.
    public_only: bool = False
    # By the operator's own account, which named a server on its own network.
    own_network: bool = False

    @classmethod
    def of(cls, server: Server, vault: Vault) -> Self:
        if (opened := vault.try_open(server.connection)) is None:
            raise UnavailableError(
                f"The tools of {server.name} were stored under another secret key.",
                "Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or remove them and add them again.",
            )
        return cls.model_validate_json(opened)

    def sealed(self, vault: Vault) -> bytes:
        return vault.seal(self.model_dump_json())

    def operation(self, name: str) -> Operation | None:
        return next((one for one in self.operations if one.name == name), None)

    def with_operations(self, operations: Iterable[Operation]) -> Self:
        now = {one.name: one for one in operations}
        changed = [one for one in self.operations if now.get(one.name, one) != one]
        replaced = {one.name: one for one in (*self.replaced, *changed) if one.name in now}
        return self.model_copy(
            update={"operations": tuple(now.values()), "replaced": tuple(replaced.values())}
        )

    @property
    def auth(self) -> Auth:
        return Auth.NONE if not self.secret else Auth.BEARER if self.secret_in == BEARER else Auth.HEADER

    def secret_for(self, place: Place) -> dict[str, str]:
        kind, _, name = self.secret_in.partition(":")
        if not self.secret or (kind == Place.QUERY) != (place is Place.QUERY):
            return {}
        if name:
            return {name: self.secret}
        return {"Authorization": f"Bearer {self.secret}" if kind == BEARER else f"Basic {self._encoded}"}

    def hidden_in(self, text: str) -> str:
        """The secret in each form that a server may echo it in, and what looks like a key in a URL."""
        found = {
            key
            for one in (*self.operations, *self.replaced)
            for key in in_urls(one.url)
            if len(key) >= _SHORTEST_KEY_IN_URL
        }
        if self.secret:
            user, _, password = self.secret.partition(":")
            parts = (self.secret, self.secret.rpartition(" ")[2], password or user, self._encoded.rstrip("="))
            found |= {part for part in parts if len(part) >= _SHORTEST_SECRET}
        return scrubbed(text, found)

    def checked(self) -> Self:
        kind, _, name = self.secret_in.partition(":")
        in_header = kind == Place.HEADER and (may_be_a_header(name) or name.lower() == "authorization")
        in_query = kind == Place.QUERY and re.fullmatch(r"[\w.\[\]-]{1,100}", name)
        if not (self.secret_in in (BEARER, BASIC) or in_header or in_query):
            raise InvalidInputError("The secret cannot go there.", f"Choose from: {SECRET_PLACES}.")
        secret = self.secret
        if secret and not (len(secret) >= _SHORTEST_SECRET and secret.isascii() and secret.isprintable()):
            raise InvalidInputError(
                f"The secret has under {_SHORTEST_SECRET} characters, or one that no key has.",
                "Paste it alone.",
            )
        if secret and kind == BASIC and ":" not in secret:
            raise InvalidInputError("A basic secret has a user and a password.", "Write it as USER:PASSWORD.")
        if len(self.operations) > MOST_TOOLS:
            raise InvalidInputError(f"A service has at most {MOST_TOOLS} tools.", "Choose fewer.")
        for operation in self.operations:
            if operation.origin != self.origin:
                raise InvalidInputError(
                    f"This service is at {self.origin}, and its secret goes nowhere else.",
                    f"Put {operation.name} in a service of another name.",
                )
            if any((one.place, one.name.lower()) == (kind, name.lower()) for one in operation.parameters):
                raise InvalidInputError(
                    f"{name} is both a parameter of {operation.name} and where the secret goes.", "Keep one."
                )
        return self

    def listed(self, server: str) -> list[Listed]:
        return [listed(server, one) for one in self.operations]

    @property
    def _encoded(self) -> str:
        return base64.b64encode(self.secret.encode()).decode()


def listed(server: str, operation: Operation) -> Listed:
    described = tool_definitions.Described(operation.name, operation.description, operation.arguments_schema)
    [one] = tool_definitions.listed(server, [described])
    return one.model_copy(update={"fingerprint": fingerprint(operation), "read_only": operation.only_reads})


def fingerprint(operation: Operation) -> str:
    """Of the request too: a grant for a GET does not hold once that is a DELETE, or has lost a binding."""
    whole = json.loads(operation.model_dump_json(exclude_defaults=True))
    return tool_definitions.fingerprint(tool_definitions.Described(operation.name, "", whole))
