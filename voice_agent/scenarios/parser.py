"""Reading a scenario file. Nothing in it is ignored, since a misspelt check would pass for ever."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from knowledge.staging import StandIn
from policy import consent
from policy.errors import InvalidInputError
from telephony import numbers
from voice_agent.client import steps, transfer_target
from voice_agent.fleet.yaml_fields import Field, located
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import read_text
from voice_agent.scenarios import expectations
from voice_agent.scenarios.scenario import At, Calling, Decision, Mode, Party, Scenario, Step
from voice_agent.scenarios.values import one_of, written

_FILE_BYTES = 1024 * 1024
_TIMEOUT_SECONDS = 600
_OF_A_CALL = ("from", "line", "transfer")
# The keys that are accepted, each with what the reference says of it.
TOP_KEYS = {
    "name": "By default, the file's name.",
    "agent": "By default, the account's default agent. `--agent` overrides it.",
    "as": "`owner` (the default), or `caller` for someone who rings in. Calls out cannot be played.",
    "mode": "`text` (the default) or `audio`. An owner in text is a chat, and needs no LiveKit. A "
    "caller in text is still a call in real time, whose words stand in for the "
    "transcript.",
    "from": "The caller's number; by default `anonymous`. A contact's PIN and block apply.",
    "line": "A line's number, or any of `number`, `consent`, `language`, `persona`, `greeting`, "
    "`owner_name`, `transfers` (a mapping of names to numbers) and `transfer_lists` (of names "
    "to lists of people). By default the agent's "
    "first line, or else a new line's defaults. No line is made or changed.",
    "transfer": "What the target of a transfer does: `answered` (the default), `busy`, `declined`, "
    "`unanswered`, `unknown`, `voicemail` or `reply:TEXT`. A list has one for each person who "
    "is rung, and its last holds for the rest.",
    "stand_ins": "For each tool, what it answers in place of running: a text, `{result: ...}` for a "
    "structured result, or `{fails: TEXT}`. A tool with side effects that has none "
    "answers `Done.`",
    "greeting": "Checks of all that the agent says before the first step.",
    "steps": "A list. Each step is played after the agent has finished, and then the test hangs "
    "up. A step that is never reached is a failed check.",
    "expect": "Checks of the whole conversation.",
    "timeout_seconds": "How long the scenario may take. The default is 600.",
}
ACTIONS = {
    "say": "Text that is typed, or in audio mode synthesised.",
    "type": "Text that is typed in either mode.",
    "audio": "An audio file, relative to the scenario.",
    "press": "A caller's keys. Put `*` and `#` in quotes.",
    "owner": "`approves` or `declines` the tool call that is held, as the `approval` commands would.",
}
_LINE = ("number", "consent", "language", "persona", "greeting", "owner_name", "transfers", "transfer_lists")
_UNDER_EXPECT = dict.fromkeys(expectations.KEYS, "Put it under `expect:`.")
_CALLERS_ALONE = "Add `as: caller`, or remove it."


def read(path: Path, settings: Settings, mode: Mode | None = None) -> Scenario:
    """`mode` takes the place of the file's."""
    root = Field.root(
        path,
        read_text(path, _FILE_BYTES),
        [],
        if_empty="Give it `steps`, as in `voice-agent docs show call-tests`.",
        if_several="Give each scenario its own file.",
    )
    top = root.strictly(TOP_KEYS, _UNDER_EXPECT)
    is_call = "as" in top and one_of(top["as"], Party) is Party.CALLER
    own_mode = one_of(top["mode"], Mode) if "mode" in top else Mode.TEXT
    mode = mode or own_mode
    for name in () if is_call else _OF_A_CALL:
        if name in top:
            raise top[name].error(f"only a call has `{name}`.", _CALLERS_ALONE)
    if "greeting" in top and not is_call and mode is Mode.TEXT:
        raise top["greeting"].error("a text chat has no greeting.", "Play it as audio, or remove this.")
    script = top["steps"].each() if "steps" in top else []
    if not script and "greeting" not in top and not (is_call and "expect" in top):
        raise root.error("the scenario has no steps.", "Add `steps:`, and under it `- say: Hello`.")
    return Scenario(
        path,
        " ".join(written(top["name"]).split()) if "name" in top else path.stem,
        At(top["agent"].place, written(top["agent"])) if "agent" in top else None,
        mode,
        _calling(top) if is_call else None,
        {name: _stand_in(one) for name, one in top["stand_ins"].entries().items()}
        if "stand_ins" in top
        else {},
        expectations.of_step(top.get("greeting")),
        tuple(_step(one, path, settings, mode, is_call=is_call) for one in script),
        expectations.of_whole(top.get("expect"), is_call=is_call),
        top["timeout_seconds"].number(86400) if "timeout_seconds" in top else _TIMEOUT_SECONDS,
    )


def _step(field: Field, path: Path, settings: Settings, mode: Mode, *, is_call: bool) -> Step:
    parts = field.strictly((*ACTIONS, "expect"), _UNDER_EXPECT) if field.is_mapping else {}
    kinds = [kind for kind in ACTIONS if kind in parts]
    if not kinds:
        raise field.error(
            "the step does nothing.",
            f"Write it like `- say: Hello`, with one of: {', '.join(ACTIONS)}. Its `expect` has no dash.",
        )
    if kinds[1:]:
        raise field.error(f"the step has both {kinds[0]} and {kinds[1]}.", "Begin each step with a dash.")
    kind, given = kinds[0], parts[kinds[0]]
    text, expected = written(given), expectations.of_step(parts.get("expect"))
    if kind == "owner":
        decision = one_of(given, Decision)
        return Step(given.place, f"owner {decision}", decision, expected)
    if kind == "press" and not is_call:
        raise given.error("only a caller has a keypad.", _CALLERS_ALONE)
    if kind == "audio" and not is_call and mode is Mode.TEXT:
        raise given.error("a text chat takes no audio.", "Play it with `mode: audio`.")
    value = str(path.parent / Path(text.replace("\\", "/")).expanduser()) if kind == "audio" else text
    sent_as = "type" if kind == "say" and mode is Mode.TEXT else kind
    try:
        action = steps.read(sent_as, value, settings)
    except InvalidInputError as error:
        raise given.error(error.cause.replace(f"--{sent_as}", kind), error.remedy) from None
    return Step(given.place, f"{kind} {' '.join(text.split())}", action, expected)


def _stand_in(field: Field) -> At[StandIn]:
    if not field.is_mapping:
        return At(field.place, StandIn(text=_result(field)))
    parts = field.strictly(("result", "fails"))
    if len(parts) != 1:
        raise field.error("a stand-in has either a result or a failure.", "Give one of `result` and `fails`.")
    [(key, given)] = parts.items()
    return At(field.place, StandIn(text=_result(given), fails=key == "fails"))


def _result(field: Field) -> str:
    if not (field.is_mapping or field.is_list):
        return written(field)
    try:
        return json.dumps(field.plain(), ensure_ascii=False, default=str)
    except TypeError:
        raise field.error("a key of this result is not text.", "Put it in quotes.") from None


def _calling(top: Mapping[str, Field]) -> Calling:
    caller = written(top["from"]) if "from" in top else Calling.caller
    if not numbers.is_withheld(caller):
        with located(top["from"].place):
            caller = numbers.e164(caller)
    line: dict[str, Field] = {}
    if field := top.get("line"):
        line = field.strictly(_LINE) if field.is_mapping else {"number": field}
    number = None
    if field := line.pop("number", None):
        text = written(field)
        with located(field.place):
            number = At(field.place, numbers.e164(text))
    return Calling(
        caller,
        number,
        {name: At(one.place, _option(name, one)) for name, one in line.items()},
        _targets(top["transfer"]) if "transfer" in top else Calling.transfer,
    )


def _targets(field: Field) -> tuple[transfer_target.Target, ...]:
    given = _texts(field)
    with located(field.place):
        return transfer_target.read(given)


def _texts(field: Field) -> list[str]:
    return [written(one) for one in (field.each() if field.is_list else [field])]


def _option(name: str, field: Field) -> Any:
    if name == "transfer_lists":
        return {called: _texts(one) for called, one in field.entries().items()}
    if name == "transfers":
        return [f"{target}={written(one)}" for target, one in field.entries().items()]
    return one_of(field, consent.Mode) if name == "consent" else written(field)
