from voice_agent.cli.command import group

app = group("Playbooks that an agent loads when it needs them.")
