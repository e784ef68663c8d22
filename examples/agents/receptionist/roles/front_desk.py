"""Gives the opening hours, passes each message on, and has the researcher prepare a reply to a question."""

import os

from voice_agent.fleet.role import Event, Role, command

REQUIRES = {"comm.gateway", "store.ledger"}


class FrontDesk(Role):
    async def on_boot(self) -> None:
        await self.tell_owner(self.agent.messages["on_boot"])

    @command(read_only=True)
    async def opening_hours(self) -> str:
        """When the office is open."""
        return self.agent.messages["hours"]

    async def on_message_taken(self, event: Event) -> None:
        caller = event.data["contact"] or event.data["number"] or "A withheld number"
        await self.tell_owner(f"{caller} left a message: {event.data['text']}")
        if "?" in event.data["text"] and "Researcher" in await self.agent.children():
            await self.agent.tell_child("Researcher", question=event.data["text"])

    async def on_child_message(self, event: Event) -> None:
        await self.tell_owner(f"{event.sender} suggests this reply: {event.data['answer']}")

    async def on_call_ended(self, event: Event) -> None:
        await self.agent.capabilities["store.ledger"].append(
            "call", left_message=bool(event.data["messages"])
        )

    async def tell_owner(self, text: str) -> None:
        """In the chat, and on Telegram too if .env has TELEGRAM_BOT_TOKEN and TELEGRAM_CHAT_ID."""
        gateway = self.agent.capabilities["comm.gateway"]
        await gateway.send_text("chat", "owner", text)
        if chat_id := os.environ.get("TELEGRAM_CHAT_ID"):
            await gateway.send_text("telegram", chat_id, text)
