"""The shared note, and the owner's instructions for its upkeep."""

from voice_agent.cli import documents

app = documents.commands("note")
app.add_typer(
    documents.commands(
        "upkeep", "How the agent is to keep the note, in up to 4,000 characters. It permits no action."
    ),
    name="upkeep",
)
