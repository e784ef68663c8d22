"""Putting a caller through, and an owner's listening in.

Whoever is added to a call gets a second room, which the call's job joins too. Nothing passes between the two rooms but
the audio that the job relays, so the caller cannot hear a briefing, and a listener cannot be heard.

`warm_transfer.py` leads. It tries each person with `by_phone.py` or `in_console.py`. `listening.py` serves listeners.
"""
