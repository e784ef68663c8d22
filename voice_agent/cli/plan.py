from voice_agent.cli.command import group

app = group("An agent's task plans.")
