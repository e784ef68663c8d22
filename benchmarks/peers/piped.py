"""Peer C: Pipecat over its LiveKit transport, with its default voice and turn detectors.

It runs in the peers' environment, for one call, in the room ROOM with the token TOKEN. With STREAMS set, it has
the streaming recogniser.
"""

import asyncio
import os

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import LLMRunFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.deepgram.stt import DeepgramSTTService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.openai.stt import OpenAISTTService
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.transports.livekit.transport import LiveKitParams, LiveKitTransport
from pipecat.workers.runner import WorkerRunner

INSTRUCTIONS = "You are a voice assistant. Answer in one or two short, plain sentences."


async def main():
    server = {"api_key": os.environ["OPENAI_API_KEY"], "base_url": os.environ["OPENAI_BASE_URL"]}
    transport = LiveKitTransport(
        os.environ["LIVEKIT_URL"],
        os.environ["TOKEN"],
        os.environ["ROOM"],
        LiveKitParams(audio_in_enabled=True, audio_out_enabled=True, audio_out_10ms_chunks=2),
    )
    user, assistant = LLMContextAggregatorPair(
        LLMContext([{"role": "developer", "content": "Greet the user."}]),
        user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()),
    )
    # Its docs say to state the recogniser's real delay.
    if os.environ.get("STREAMS"):
        url = server["base_url"].removesuffix("/v1")
        recognizer = DeepgramSTTService(api_key="none", base_url=url, ttfs_p99_latency=0.21)
    else:
        recognizer = OpenAISTTService(ttfs_p99_latency=0.5, **server)
    stages = [
        transport.input(),
        recognizer,
        user,
        OpenAILLMService(settings=OpenAILLMService.Settings(system_instruction=INSTRUCTIONS), **server),
        OpenAITTSService(**server),
        transport.output(),
        assistant,
    ]
    worker = PipelineWorker(Pipeline(stages), cancel_on_idle_timeout=False)

    @transport.event_handler("on_connected")
    async def connected(*_):
        print("ready", flush=True)

    @transport.event_handler("on_first_participant_joined")
    async def greet(*_):
        await worker.queue_frame(LLMRunFrame())

    runner = WorkerRunner()
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    asyncio.run(main())
