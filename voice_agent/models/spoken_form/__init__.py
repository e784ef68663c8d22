"""Text as a voice should say it: figures, addresses and links in words, and the owner's pronunciations."""
