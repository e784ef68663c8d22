from voice_agent.cli.command import group

app = group("Work that starts by the clock.")
