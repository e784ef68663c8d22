"""Days and times of day as callers say them, and as they are said back.

`symbols` turns a language's words into symbols that all languages share, by the tables in `data/CODE/times.toml`.
`days` and `clocks` read those symbols, and `reading` puts what they found together as a `Wish`.
"""

from voice_agent.language.spoken_times.reading import picked, read
from voice_agent.language.spoken_times.saying import say_day, say_moment, say_time
from voice_agent.language.spoken_times.wish import Shift, Wish

__all__ = ["Shift", "Wish", "picked", "read", "say_day", "say_moment", "say_time"]
