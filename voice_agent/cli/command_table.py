"""The program's commands. A command's module is imported only when it is asked for, so `--help` imports none."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

# Where in this package each is, and what `--help` says of it: a group's help, or the first sentence of a
# command's docstring.
COMMANDS = {
    "dev": ("stack.dev", "Start everything on this machine, and keep it running until Ctrl-C."),
    "init": ("init.init", "Set up a receptionist: its name, hours, documents and where messages go."),
    "stop": ("stack.stop", "End whatever this home has running."),
    "status": ("stack.status", "Show what is running, and which provider serves each stage."),
    "doctor": ("stack.doctor", "Check each part, and name the remedy for what is wrong."),
    "worker": ("stack.worker", "Run the worker that joins rooms."),
    "runner": ("stack.runner", "Run background work from the queue."),
    "gateway": (
        "stack.gateway",
        "Connect the lines that have a registration or a carrier, and put their calls in rooms.",
    ),
    "serve": ("console.serve", "Run the API and the console alone."),
    "console": ("console.console", "Print a link that signs one browser in to this account's console."),
    "talk": ("talk.talk", "Talk to your agent in a real room."),
    "room-token": (
        "talk.room_token",
        "Print a URL and a token for one session, for LiveKit's Agents Playground or any LiveKit client.",
    ),
    "chat": ("chat.chat", "Write with your agent."),
    "test": (
        "scenario.play_scenarios",
        "Play scripted owners or callers against an agent, and check what it does.",
    ),
    "run": ("run.app", "Work that agents do on a runner: chat turns, tasks and learning."),
    "schedule": ("schedule.app", "Reminders, tasks and calls that start by the clock."),
    "briefing": (
        "briefing.briefing",
        "Print what is open in the inbox, today's bookings, reminders and open plans.",
    ),
    "session": ("session.app", "Stored conversations."),
    "line": ("line.app", "Telephone numbers that an agent answers on and dials from."),
    "transfer": ("transfer.app", "Whom a line's callers are put through to, and listening in."),
    "call": ("call.app", "Phone calls."),
    "inbox": (
        "inbox.app",
        "Messages, missed calls, bookings and questions, until someone has dealt with them.",
    ),
    "message": ("message.app", "Messages that callers left."),
    "call-list": ("call_list.app", "People who are rung in turn, with one table of results."),
    "contact": ("contact.app", "People whom the agent can ring, recognise by a PIN, or turn away."),
    "person": ("person.app", "All that is held about one caller: show it, export it or erase it."),
    "screening": ("screening.app", "Whom a line puts straight through, and whom it turns away."),
    "hours": ("hours.app", "When a line is open."),
    "service": ("service.app", "What callers can book, and the system service that keeps it running."),
    "calendar": ("calendar.app", "The calendars that bookings go into: built in, or on a CalDAV server."),
    "booking": ("booking.app", "Appointments, and the times that are free."),
    "intake": ("intake.app", "The details that a line asks its callers for."),
    "urgency": ("urgency.app", "What a line counts as urgent, and how often that is sent."),
    "caller": ("caller.app", "Returning callers, who agreed that a line may recognise them."),
    "owner-phone": ("owner_phone.app", "Your own numbers and PIN, for ringing your agent."),
    "memory": ("memory.app", "What an agent knows."),
    "question": ("question.app", "What callers asked and the agent could not answer."),
    "document": ("reference_documents.app", "Files and web pages that an agent answers from."),
    "recall": ("recall.recall", "Search memories and earlier conversations, as a live conversation does."),
    "reindex": (
        "recall.reindex",
        "Embed the agent's memories and conversations with its current embedding model.",
    ),
    "understand": ("understand.understand", "Show how a call would take these words, or this audio."),
    "history": ("history.app", "Earlier conversations, of all the account's agents."),
    "skill": ("skill.app", "Playbooks that an agent loads when it needs them."),
    "improvement": ("improvement.app", "What agents propose to learn, for your review."),
    "consolidation": (
        "learning.consolidation_app",
        "Finding what is worth remembering in past conversations.",
    ),
    "reflection": ("learning.reflection_app", "An agent's own small edits of its soul."),
    "plan": ("plan.app", "An agent's task plans."),
    "soul": ("soul.app", "An agent's purpose, voice and boundaries."),
    "note": ("note.app", "The note that you and an agent share."),
    "docs": ("manual.app", "The product's docs."),
    "backup": ("data.backup", "Write the whole home, with all its accounts, to one file."),
    "restore": ("data.restore", "Make this home what a backup holds, less what was erased or revoked since."),
    "export": ("data.export", "Write an account, with all its agents, as JSON and Markdown files."),
    "webhook": ("data.webhook_app", "Webhooks that a restore has paused."),
    "agent": ("agent.app", "An account's agents."),
    "account": ("account.app", "Accounts: one for each owner. The first is the default."),
    "member": ("member.app", "Colleagues: an account's owners, and staff who work some of its lines."),
    "model": (
        "model.app",
        "The models of an agent's stages: stt, llm, tts, realtime, embeddings and learning.",
    ),
    "key": (
        "key.app",
        "Providers' keys, stored encrypted and never printed, and who may use the operator's.",
    ),
    "pronunciation": ("pronunciation.app", "How the voice says names and other words."),
    "token": ("console.token_app", "Tokens for the API, and the browsers that are signed in."),
    "mcp": ("mcp.app", "MCP servers. They belong to the account; adding one grants nothing."),
    "tool": ("tool.app", "Tools that are HTTP requests, declared or imported from OpenAPI."),
    "variable": ("variable.app", "Values for a line's greeting and prompt, and the hook that supplies them."),
    "grant": ("grant.app", "What an agent may use, on which channel."),
    "route": (
        "route.app",
        "Which server an agent uses for web.search and web.fetch. A route grants nothing.",
    ),
    "approval": ("approval.app", "Tool calls that wait for your approval."),
    "policy": ("grant.policy_app", "The tools that a session would get."),
    "audit": ("grant.audit_app", "The log of who changed what, and of grants, joins and gate decisions."),
    "notice": ("notice.app", "What happened while you were not looking."),
    "notify": ("notify.app", "Being told of messages, bookings and missed calls by email, SMS or chat."),
    "cost": ("cost.app", "What calls and models cost, and the monthly cap."),
    "db": ("stack.db_app", "The database."),
}


class _Imported(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        place, help_text = COMMANDS[name]
        module_name, _, attribute = place.partition(".")
        module = import_module(f"{__package__}.{module_name}")
        if not isinstance(found := getattr(module, attribute), typer.Typer):
            return typer.main.get_group(module.app).commands[name]
        group = typer.main.get_group(found)
        group.name, group.help = name, help_text
        return group

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class LazyGroup(TyperGroup):
    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.commands = _Imported()  # type: ignore[assignment]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        outline = [TyperCommand(name, help=help_text) for name, (_, help_text) in COMMANDS.items()]
        TyperGroup(commands=outline).format_commands(ctx, formatter)
