"""What is stored of agents that are declared as files, and of every agent's lifecycle."""
