"""One conversation on any channel: its join, its prompt, its recall and its record."""
