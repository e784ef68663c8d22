"""Hooks, on an AgentServer of your own. Run it with `python own_server.py`."""

import asyncio

from livekit.agents import AgentServer

from voice_agent import App, CallEnd, Context

app = App()


@app.on_call_start
async def started(context: Context) -> None:
    print(f"{context.session_id} began on {context.channel}", flush=True)


@app.on_call_end
async def ended(context: Context, end: CallEnd) -> None:
    print(f"{context.session_id} ended: {end.reason}", flush=True)


if __name__ == "__main__":
    server = AgentServer(host="127.0.0.1", port=0, http_proxy=None, num_idle_processes=1)
    app.mount(server)
    server.on("worker_registered", lambda *_: print("Ready.", flush=True))
    asyncio.run(server.run())
