"""The tools of one session, ready to run, and the part of them that goes into the prompt."""

import asyncio
import json
import re
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, Self

from knowledge import mcp_servers
from knowledge.database import Database, Scope
from knowledge.mcp_servers import Listed, Transport
from policy.channels import SPOKEN_CHANNELS, Channel
from policy.errors import NotFoundError
from policy.resolution import Inputs, Policy
from policy.tools import Effect, Offered
from policy.words import folded
from voice_agent.runtime.settings import Settings
from voice_agent.tools import schemas
from voice_agent.tools.builtin import BUILT_IN
from voice_agent.tools.http.tools import of_service
from voice_agent.tools.mcp.client import McpClient
from voice_agent.tools.tool import Caller, Tool, arguments

SEARCH, DESCRIBE, CALL = "search_tools", "describe_tool", "call_tool"
# OpenAI's limit.
_DESCRIPTION_CHARACTERS = 1024
_PROMPT_CHARACTERS = 40_000
_MATCHES = 8
_NAME = {"type": "string", "description": f"A name that {SEARCH} gave."}


class Toolbox:
    def __init__(
        self, snapshot: Policy, tools: Iterable[Tool], links: Iterable[McpClient], most_in_prompt: int
    ) -> None:
        self._links = list(links)
        names = {offered.name for offered in snapshot.tools}
        self.tools = {tool.name: tool for tool in tools if tool.name in names}
        routed = {route.name for route in snapshot.routes.values()}
        of_servers = [o for o in snapshot.tools if o.server and o.name in self.tools and o.name not in routed]
        large = (
            len(of_servers) > most_in_prompt
            or sum(len(json.dumps(_definition(self.tools[offered.name]))) for offered in of_servers)
            > _PROMPT_CHARACTERS
        )
        # Found through the search tool, and not listed in the prompt.
        self.behind_search = {offered.name: offered for offered in of_servers} if large else {}
        # Tools that the model is no longer to be told of.
        self.lost: set[str] = set()
        # Tools that code calls in the place of a model that could not.
        self.unlisted: frozenset[str] = frozenset()

    @classmethod
    async def open(
        cls,
        database: Database,
        scope: Scope,
        settings: Settings,
        snapshot: Policy,
        inputs: Inputs,
        most_in_prompt: int,
        own_tools: Iterable[Tool] = (),
    ) -> Self:
        """From the stored catalog. No server is reached until `connect`."""
        tools = [*(built_in.tool for built_in in BUILT_IN), *own_tools]
        offered = {tool.name: tool for tool in snapshot.tools if tool.server}
        # A server that failed last time is tried too, or a route would never come back to it.
        allowed = {grant.tool.partition("/")[0] for grant in inputs.grants if grant.effect is Effect.ALLOW}
        wanted = {tool.server for tool in offered.values()}
        wanted |= {f.server for f in inputs.tools if f.failing and not f.unusable and f.server in allowed}
        links = {}
        if wanted:
            servers = {s.name: s for s in await mcp_servers.every(scope) if s.name in wanted}
            links = {
                name: McpClient(database, settings, s)
                for name, s in servers.items()
                if s.transport is not Transport.API
            }
            for listed in await mcp_servers.tools_named(scope, list(offered)):
                granted = offered[listed.name]
                if listed.fingerprint != granted.fingerprint or granted.server not in servers:
                    continue
                if granted.server in links:
                    tools.append(_of_server(listed, links[granted.server], snapshot.channel))
                else:
                    server = servers[granted.server]
                    tools.append(of_service(database, settings, server, listed, reads=granted.read_only))
        return cls(snapshot, tools, links.values(), most_in_prompt)

    def connect(self) -> None:
        """In the background, so that the first call finds its server running."""
        for link in self._links:
            link.look()

    async def aclose(self) -> None:
        await asyncio.gather(*(link.aclose() for link in self._links))

    def definitions(self, *, unlisted_too: bool = False) -> list[dict[str, Any]]:
        """What the model is shown, in the form of OpenAI's functions."""
        shown = [
            tool
            for name, tool in self.tools.items()
            if name not in self.behind_search
            and name not in self.lost
            and (unlisted_too or name not in self.unlisted)
        ]
        return [_definition(tool) for tool in (*shown, *self.search_tools.values())]

    @cached_property
    def search_tools(self) -> dict[str, Tool]:
        """The way to a large catalog. They show and reach nothing but what the snapshot holds."""
        if not self.behind_search:
            return {}
        servers = ", ".join(sorted({offered.server or "" for offered in self.behind_search.values()}))
        query = {"type": "string", "description": "A few words for what the tool should do."}
        inner = {"type": "object", "description": f"The tool's arguments, as {DESCRIBE} describes them."}
        tools = (
            Tool(
                SEARCH, f"Find more tools, of: {servers}.", arguments({"query": query}, "query"), self._search
            ),
            Tool(
                DESCRIBE,
                "Get the arguments of a tool that was found.",
                arguments({"name": _NAME}, "name"),
                self._describe,
            ),
            Tool(
                CALL,
                "Use a tool that was found.",
                arguments({"name": _NAME, "arguments": inner}, "name"),
                _unwrapped,
            ),
        )
        return {tool.name: tool for tool in tools}

    async def _search(self, _: Caller, given: dict[str, Any]) -> str:
        wanted = _stems(given["query"])

        def score(offered: Offered) -> int:
            tool = self.tools[offered.name]
            return 3 * len(wanted & _stems(tool.name)) + len(wanted & _stems(tool.description[:1000]))

        ranked = sorted((-score(o), name) for name, o in self.behind_search.items() if name not in self.lost)
        lines = [
            f"{name}: {' '.join(self.tools[name].description.split())[:200]}"
            for points, name in ranked[:_MATCHES]
            if points
        ]
        return "\n".join(lines) or "No tool matches. Try other words, or a server's name."

    async def _describe(self, _: Caller, given: dict[str, Any]) -> str:
        if given["name"] not in self.tools or given["name"] in self.lost:
            raise NotFoundError("There is no such tool.", f"Use {SEARCH}.")
        return json.dumps(_definition(self.tools[given["name"]]), ensure_ascii=False)


async def _unwrapped(_: Caller, given: dict[str, Any]) -> str:
    """The gate takes a well-formed call apart and checks the inner one, so only a nested one comes here."""
    raise NotFoundError(f"{CALL} cannot call itself.", f"Name a tool that {SEARCH} gave.")


def _of_server(listed: Listed, link: McpClient, channel: Channel) -> Tool:
    async def run(_: Caller, given: dict[str, Any]) -> str:
        return await link.call(listed.tool, given)

    prepare = partial(link.prepare, listed.tool, listed.fingerprint)
    seconds = None if channel in SPOKEN_CHANNELS else link.seconds_for(listed.tool)
    return Tool(
        listed.name, listed.description, json.loads(listed.input_schema), run, prepare, seconds=seconds
    )


def _definition(tool: Tool) -> dict[str, Any]:
    description = (tool.description or tool.name)[:_DESCRIPTION_CHARACTERS]
    return {"name": tool.name, "description": description, "parameters": schemas.adapted(tool.schema)}


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
    return {word.removesuffix("s")[:6] for word in words if len(word) > 2 or word.isdecimal()}
