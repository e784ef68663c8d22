"""LiveKit in memory, so that whole calls run on a virtual clock.

Only the network is replaced. Our jobs and clients, livekit-agents' session and room I/O, the voice detector and
Postgres are the real ones. What only a real room can show is in the tests that take the `site` fixture.
"""
