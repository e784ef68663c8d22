"""Calls as a carrier's media streams: webhooks say what happens, and a WebSocket carries the audio.

`setup` points a number at us, and `server` takes its calls. Each carrier has a module for its calls and one for
its account, which build on `line`, `call` and `account`.
"""
