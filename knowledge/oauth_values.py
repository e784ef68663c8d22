"""One server's OAuth state, encrypted, in the compare-and-set store that the MCP client asks for.

The client builds its lock around a refresh from this, so two processes never spend one refresh token twice.
"""

from dataclasses import dataclass

from knowledge.database import Database, Scope
from knowledge.mcp_servers import Server
from knowledge.secrets import Vault
from policy.errors import UnavailableError


@dataclass(frozen=True)
class OAuthValues:
    database: Database
    vault: Vault
    server: Server

    async def get(self, key: object, /) -> str | None:
        async with self.database.account(self.server.account_id) as scope:
            return await self._read(scope, str(key))

    async def compare_and_set(
        self, key: object, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        async with self.database.account(self.server.account_id) as scope:
            await scope.run("mcp.oauth_lock", self.server.id, str(key))
            if await self._read(scope, str(key)) != expected:
                return False
            await scope.run("mcp.oauth_delete", self.server.id, str(key))
            if value is not None:
                await scope.run("mcp.oauth_insert", self.server.id, str(key), self.vault.seal(value), ttl)
            return True

    async def _read(self, scope: Scope, key: str) -> str | None:
        if (sealed := await scope.value("mcp.oauth_get", self.server.id, key)) is None:
            return None
        if (value := self.vault.try_open(sealed)) is None:
            raise UnavailableError(
                f"The sign-in to {self.server.name} was encrypted under another secret key."
            )
        return value
