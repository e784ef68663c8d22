"""An agent's soul."""

from voice_agent.cli import documents

app = documents.commands("soul")
