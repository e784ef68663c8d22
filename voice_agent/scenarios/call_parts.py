"""Reading the parts of a scenario that say why a call is made, who plays the other party, and how it sounds."""

import re
from collections.abc import Mapping
from pathlib import Path

from policy import variables
from telephony import outbound
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.noise import Kind, Noise
from voice_agent.client.telephone import TELEPHONE_RATE, FarEnd
from voice_agent.fleet.yaml_fields import Field, located
from voice_agent.runtime import audio
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios.scenario import At, CallOut, Goal
from voice_agent.scenarios.values import beside, one_of, texts, written

_TURNS, _MOST_TURNS = 10, 50
_QUIETEST, _LOUDEST = -80, -10


def call_out(top: Mapping[str, Field], root: Field) -> CallOut:
    if "call" not in top:
        raise root.error(
            "the call out has no objective.", "Add `call:`, and under it `objective: Book a table.`"
        )
    parts = top["call"].strictly(("objective", "facts", "fields"))
    objective = written(parts["objective"]) if "objective" in parts else ""
    facts, fields = (texts(parts[key]) if key in parts else [] for key in ("facts", "fields"))
    with located(top["call"].place):
        brief = outbound.brief(objective, facts, fields)
    return CallOut(
        At(top["call"].place, brief), one_of(top["pickup"], FarEnd) if "pickup" in top else FarEnd.ANSWERED
    )


def variables_of(field: Field) -> dict[str, str]:
    given = {name: "" if one.is_empty else one.text(or_number=True) for name, one in field.entries().items()}
    with located(field.place):
        return variables.checked(given)


def goal(field: Field) -> Goal:
    parts = field.strictly(("goal", "facts", "max_turns", "model_of"))
    if "goal" not in parts:
        raise field.error("the model has no goal.", "Write `goal: Leave a message for Sam.`")
    facts, other = parts.get("facts"), parts.get("model_of")
    if facts and facts.is_mapping:
        known = [f"{name}: {written(one)}" for name, one in facts.entries().items()]
    else:
        known = texts(facts) if facts else []
    return Goal(
        field.place,
        written(parts["goal"]),
        tuple(known),
        int(parts["max_turns"].number(_MOST_TURNS, whole=True)) if "max_turns" in parts else _TURNS,
        At(other.place, written(other)) if other else None,
    )


def noise(field: Field, path: Path, settings: Settings, *, is_call: bool) -> Noise:
    parts = field.strictly(("kind", "file", "level", "seed"))
    if "level" not in parts:
        raise field.error("the noise has no level.", "Write `level: -40`, in dBFS. Speech is near -20.")
    level = re.fullmatch(
        r"(-\d+(?:\.\d+)?) ?(?:dB(?:FS)?)?", written(parts["level"]).replace("\u2212", "-"), re.I
    )
    if not (level and _QUIETEST <= float(level[1]) <= _LOUDEST):
        raise parts["level"].error(
            f"the level is not from {_QUIETEST} to {_LOUDEST}.", "Give it in dBFS, like -40."
        )
    if "file" not in parts:
        kind = one_of(parts["kind"], Kind) if "kind" in parts else Noise.kind
        seed = int(parts["seed"].number(2**32, whole=True)) if "seed" in parts else Noise.seed
        return Noise(float(level[1]), kind, seed)
    if parts.keys() & {"kind", "seed"}:
        raise field.error("noise from a file has no kind and no seed.", "Keep the file, or those.")
    file = beside(path, written(parts["file"]))
    with located(parts["file"].place):
        recording = audio.read(file, TELEPHONE_RATE if is_call else SAMPLE_RATE, settings.audio_seconds)
    if recording.min() == recording.max():
        raise parts["file"].error(f"{file} is silent.", "Give a recording of some noise.")
    return Noise(float(level[1]), recording=recording)
