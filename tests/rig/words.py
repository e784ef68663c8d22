import re


def mostly_heard(said, heard):
    """Piper speaks a little differently each time, and a room loses some sound, so any one word may be misheard."""
    words, found = (set(re.findall(r"\w+", text.lower())) for text in (said, heard))
    return len(words & found) > len(words) / 2
