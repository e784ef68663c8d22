"""Memories and conversations as files, read as people save them."""
