from voice_agent.cli.command import group

app = group("The product's docs.")
