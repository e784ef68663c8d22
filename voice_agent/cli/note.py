from voice_agent.cli.command import group

app = group("The note that you and an agent share.")
