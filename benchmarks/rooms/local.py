"""The reply time of the real local models, against the released commit's.

    python -m benchmarks.rooms.local [SPEECH]

Human speech is added from the folder SPEECH, if it has a `manifest.tsv` with the columns `file` and `text`.
"""

import asyncio
import csv
import re
import sys
from pathlib import Path

import numpy as np

from benchmarks.rooms import released
from benchmarks.rooms.caller import Caller
from benchmarks.rooms.figures import percentile
from benchmarks.rooms.utterances import RATE, Clip
from benchmarks.storage import corpus
from benchmarks.targets import Target, report
from voice_agent.models.local import catalog
from voice_agent.models.local.tts import Voice
from voice_agent.runtime import audio

METHOD = (
    "Local models: this tree and the released commit each run `voice-agent dev` in a new home with the same {memories}"
    " memories, one after the other, and hear the same recordings in one conversation. A reply is timed at the client,"
    " from the end of speech to its first sound, without the holding phrase."
)
# All of these are model-written, and none was used in tuning.
MEMORIES = (
    "My locker number at the gym is 214.",
    "My sister Helen lives in Leeds.",
    "I am allergic to penicillin.",
    "The spare key is under the blue flowerpot.",
    "My car is a green Volvo.",
    "The bins are collected on Thursday mornings.",
    "I take my coffee black, with no sugar.",
    "Our cat is called Biscuit.",
    "My manager's name is Oliver.",
    "I play tennis on Sunday afternoons.",
)
# With what the answer has to hold.
QUESTIONS = {
    "What is the capital of Canada?": "Ottawa",
    "Where does my sister live?": "Leeds",
    "I have had a really long day at work.": "",
    "How many legs does a spider have?": "eight|8",
    "Where did I put the spare key?": "flower",
    "Give me an idea for a quick dinner.": "",
    "Why is the sky blue?": "",
    "What is our cat called?": "Biscuit",
    "Who painted the Mona Lisa?": "Vinci",
}
# This tree answers these without its chat model.
PLAIN = {
    "Could you tell me the time?": r"\d:\d\d",
    "Thank you very much.": "",
    "What day is it today?": "day",
    "Please say that again.": "",
    "Remind me in two hours to check the oven.": "oven",
}
_OPENING = "Hello, can you hear me?"
_HUMAN_TURNS = 3
_STAGES = {"stt": "to the transcript", "llm": "chat's first word", "tts": "speech's first sound"}


async def targets(settings, speech=None):
    """Nothing else should be running, since the models take every core."""
    opening, *clips = _spoken(settings.cache, [_OPENING, *QUESTIONS, *PLAIN])
    chat, plain = [*clips[: len(QUESTIONS)], *_human(speech)], clips[len(QUESTIONS) :]
    print(f"\n{METHOD.format(memories=len(MEMORIES))}")
    medians = []
    for name, tree in (("Released", released.released_tree(settings.cache)), ("Now", released.THIS_TREE)):
        heard, turns = await conversation(tree, [opening, *chat, *plain])
        _describe(name, [opening, *chat, *plain], heard, turns)
        medians.append((percentile(heard[1 : -len(plain)], 50), percentile(heard[-len(plain) :], 50)))
    (chat_before, plain_before), (chat_now, plain_now) = medians
    return [
        _target(
            f"median of {len(chat)} replies, {len(chat) - len(QUESTIONS)} to human speech",
            chat_now,
            chat_before,
            0.4,
        ),
        _target(f"median of {len(plain)} answers that need no chat model", plain_now, plain_before, 0.2),
    ]


async def conversation(tree, clips, memories=MEMORIES):
    """Each reply's delay in ms, and the stored turns."""
    async with released.running(tree, VOICE_AGENT_HOLDING_PHRASE_SECONDS="3600") as installation:
        (file := installation.home / "memories.txt").write_text("\n".join(memories))
        await installation.run("memory", "import", str(file))
        caller, heard = Caller(installation, patience=120), []
        await caller.enter()
        for clip in clips:
            await caller.until_at_rest()
            heard.append((await caller.say(clip)).latency or float("inf"))
        await caller.until_at_rest()
        await caller.leave()
        return heard, (await installation.run("session", "show", "latest"))["turns"]


def _target(measure, now, before, most):
    figure = f"{now / before:.2f} ({now:,.0f} ms against {before:,.0f})"
    return Target(
        f"Local models, {measure}", f"{most} of the released commit", figure, now <= most * before < np.inf
    )


def _describe(name, clips, heard, turns):
    exchanges = []
    for turn in turns:
        if turn["role"] == "user" and (not exchanges or exchanges[-1]["reply"]):
            exchanges.append({"reply": ""})
        if exchanges:
            exchanges[-1] = turn["latency_ms"] | exchanges[-1]
            exchanges[-1]["reply"] += turn["text"] if turn["role"] == "agent" else ""
    print(f"{name}, in ms: at the client, {', '.join(_STAGES.values())}. The first turn is not counted.")
    if len(exchanges) != len(clips):
        print(
            f"  {len(clips)} recordings became {len(exchanges)} exchanges, so the rows' stages may be another's."
        )
    for clip, delay, exchange in zip(clips, heard, exchanges, strict=False):
        stages = " ".join(f"{exchange[stage]:6,.0f}" if stage in exchange else " " * 6 for stage in _STAGES)
        right = re.search((QUESTIONS | PLAIN).get(clip.transcript, ""), exchange["reply"], re.IGNORECASE)
        print(
            f"  {delay:6,.0f} {stages}  {clip.transcript[:40]:40} {'' if right else 'WRONG: '}{exchange['reply'][:60]}"
        )


def _spoken(cache, texts):
    voice = Voice(catalog.location(cache, "tts", catalog.DEFAULTS["tts"]), 2)
    return [_trimmed(np.frombuffer(b"".join(voice.speak(text)), np.int16) // 2, text) for text in texts]


def _human(folder):
    """Its first whole sentences."""
    if folder is None or not (folder / "manifest.tsv").exists():
        return []
    with (folder / "manifest.tsv").open(newline="") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        whole = [row for row in rows if re.fullmatch(r"[A-Z].* .*[.?]", row["text"])]
    return [_trimmed(audio.read(folder / row["file"], RATE), row["text"]) for row in whole[:_HUMAN_TURNS]]


def _trimmed(samples, text):
    return Clip(samples[: np.flatnonzero(np.abs(samples) > 300)[-1]], text, [])


if __name__ == "__main__":
    sys.exit(report(asyncio.run(targets(corpus.bench_settings(), *map(Path, sys.argv[1:2])))))
