"""Colleagues who have joined by their link, and lines with something for them to do."""

import uuid

from knowledge import calls, inbox, lines, sessions
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End
from tests.rig.console import Console
from voice_agent.runtime import addresses

CALLER = "+12025550143"


class Browser(Console):
    """It sends a sign-in's cookie in place of a token."""

    @classmethod
    async def using(cls, console, link):
        """None if the link is refused."""
        answer = await console.send("POST", "/api/sign-in", {"link": link.partition("#")[2]}, headers={})
        if not answer.ok:
            return None
        [cookie] = answer.cookies.values()
        browser = cls(
            console.database, console.settings, console.agent, console.url, console.http, console.network
        )
        browser.token, browser.headers = (
            None,
            {"Cookie": f"{cookie.key}={cookie.value}", "Origin": console.url},
        )
        return browser

    async def send(self, method, path, body=None, **more):
        return await super().send(method, path, body, **{"headers": self.headers} | more)


async def joined(console, name, *worked, role="staff"):
    body = {"name": name, "role": role, "line_ids": [str(line.id) for line in worked]}
    invitation = await console.ask("POST", "/members", body)
    browser = await Browser.using(console, invitation["url"])
    browser.id = invitation["member"]["id"]
    return browser


async def line_with_message(work, options=None, caller=CALLER):
    """A new line, and the inbox's item for a message that was left on it."""
    number, sealed = (
        f"+1646{2_000_000 + uuid.uuid4().int % 8_000_000}",
        addresses.vault(work.settings).seal("{}"),
    )
    async with work.scope() as scope:
        line = await lines.put(scope, work.agent.id, number, options or lines.Options(), sealed)
        session, _ = await calls.begin(scope, line, calls.Direction.INBOUND, caller)
        for entry in (ConfirmedMessage(text="Please ring me back."), End(reason=sessions.EndReason.HUNG_UP)):
            await entry.write(scope, session.id)
        [item] = await inbox.of_calls(scope, [session.id])
    return line, item
