from voice_agent.cli.command import group

app = group("Earlier conversations, of all the account's agents.")
