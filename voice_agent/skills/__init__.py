"""Skills: Markdown playbooks, from files and from the database."""
