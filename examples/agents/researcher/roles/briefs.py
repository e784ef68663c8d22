"""Drafts an answer with the agent's chat model, for its owner or its parent, and keeps each as an asset."""

from typing import Annotated
from uuid import uuid4

from voice_agent.fleet.role import Event, Role, command

REQUIRES = {"ai.llm", "store.assets"}


class Briefs(Role):
    @command(risk="low")
    async def research(self, question: Annotated[str, "The whole question."]) -> str:
        """Draft a short answer to a question, and keep it."""
        answer: str = await self.agent.capabilities["ai.llm"].generate(question, system=self.agent.rules)
        await self.agent.capabilities["store.assets"].write(f"briefs/{uuid4()}.txt", f"{question}\n{answer}")
        return answer

    @command(read_only=True)
    async def count_briefs(self) -> int:
        """How many answers are kept."""
        return len(await self.agent.capabilities["store.assets"].names("briefs/"))

    async def on_parent_message(self, event: Event) -> None:
        await self.agent.tell_parent(answer=await self.research(event.data["question"]))
