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
from voice_agent.scenarios import call_parts, expectations
from voice_agent.scenarios.scenario import At, Calling, Decision, Mode, Party, Scenario, Step, Stored
from voice_agent.scenarios.values import beside, one_of, texts, written

_FILE_BYTES = 1024 * 1024
_TIMEOUT_SECONDS = 600
_OF_A_CALL = ("from", "line", "transfer", "variables", "played_by_model")
_OF_A_CALL_OUT = ("to", "call", "pickup")
# Reserved for fiction.
_CALLEE = "+12025550199"
_LONGEST_OVER_SECONDS = 120
# The keys that are accepted, each with what the reference says of it.
TOP_KEYS = {
    "name": "By default, the file's name.",
    "agent": "By default, the account's default agent. `--agent` overrides it.",
    "as": "`owner` (the default), `caller` for someone who rings in, or `callee` for someone whom the "
    "agent rings. Nothing is dialled.",
    "mode": "`text` (the default) or `audio`. An owner in text is a chat, and needs no LiveKit. A "
    "caller in text is still a call in real time, whose words stand in for the "
    "transcript.",
    "from": "The caller's number; by default `anonymous`. A contact's PIN and block apply.",
    "to": "The number of a callee. By default, one that is reserved for fiction.",
    "call": "For a callee: the `objective` of the call out, and any `facts` and result `fields`, as "
    "`call place` takes them.",
    "pickup": "What a callee's telephone does: `answered` (the default), `busy`, `declined`, "
    "`unanswered` or `unknown`. For a callee who speaks first, give the first step `over: 0`.",
    "variables": "A mapping of the call's variables, in place of `--var` and of the line's hook, which "
    "a test never asks.",
    "played_by_model": "After the steps, a model plays the caller or the callee. Give its `goal`, any "
    "`facts` that it knows, and `max_turns` (10 by default, and at most 50). It is the agent's own "
    "chat model, or that of the agent named in `model_of`. `expect` has to check what is stored.",
    "noise": "Background noise throughout, at a `level` from -80 to -10 dBFS. Give its `kind` (`pink`, "
    "the default, `white`, `hum` or `traffic`) and a `seed` (1 by default), or a `file`, which is looped.",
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
STEP_KEYS = {
    **ACTIONS,
    "over": "Beside one of those: play it this many seconds after the agent next begins to speak, and "
    "not when it has finished. If it has finished by then, the step fails. For a callee's first step, "
    "0 is as they pick up.",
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
    party = one_of(top["as"], Party) if "as" in top else Party.OWNER
    is_call = party is not Party.OWNER
    own_mode = one_of(top["mode"], Mode) if "mode" in top else Mode.TEXT
    mode = mode or own_mode
    for name in () if is_call else _OF_A_CALL:
        if name in top:
            raise top[name].error(f"only a call has `{name}`.", _CALLERS_ALONE)
    for name in ("from",) if party is Party.CALLEE else _OF_A_CALL_OUT:
        if name in top:
            remedy = "Write `to`." if party is Party.CALLEE else "Write `as: callee`, or remove it."
            raise top[name].error(f"`{name}` does not go with `as: {party}`.", remedy)
    for name in ("greeting", "noise") if not is_call and mode is Mode.TEXT else ():
        if name in top:
            raise top[name].error(f"a text chat has no {name}.", "Play it as audio, or remove this.")
    expected = expectations.of_whole(top.get("expect"), is_call=is_call)
    if "played_by_model" in top and expected.stored == Stored() and not expected.consent:
        raise top["played_by_model"].error(
            "nothing says whether the goal was reached.",
            "Under `expect`, check what is stored: message, booking, intake, result, consent or words_kept.",
        )
    script = top["steps"].each() if "steps" in top else []
    if not script and "greeting" not in top and not (is_call and "expect" in top):
        raise root.error("the scenario has no steps.", "Add `steps:`, and under it `- say: Hello`.")
    return Scenario(
        path,
        " ".join(written(top["name"]).split()) if "name" in top else path.stem,
        At(top["agent"].place, written(top["agent"])) if "agent" in top else None,
        mode,
        _calling(top, root, party) if is_call else None,
        {name: _stand_in(one) for name, one in top["stand_ins"].entries().items()}
        if "stand_ins" in top
        else {},
        expectations.of_step(top.get("greeting")),
        tuple(_step(one, path, settings, mode, is_call=is_call) for one in script),
        expected,
        top["timeout_seconds"].number(86400) if "timeout_seconds" in top else _TIMEOUT_SECONDS,
        call_parts.goal(top["played_by_model"]) if "played_by_model" in top else None,
        call_parts.noise(top["noise"], path, settings, is_call=is_call) if "noise" in top else None,
    )


def _step(field: Field, path: Path, settings: Settings, mode: Mode, *, is_call: bool) -> Step:
    parts = field.strictly((*STEP_KEYS, "expect"), _UNDER_EXPECT) if field.is_mapping else {}
    kinds = [kind for kind in ACTIONS if kind in parts]
    if not kinds:
        raise field.error(
            "the step does nothing.",
            f"Write it like `- say: Hello`, with one of: {', '.join(ACTIONS)}. Its `expect` has no dash.",
        )
    if kinds[1:]:
        raise field.error(f"the step has both {kinds[0]} and {kinds[1]}.", "Begin each step with a dash.")
    kind, given = kinds[0], parts[kinds[0]]
    text, expected = written(given), expectations.of_step(parts.get("expect"), over="over" in parts)
    over = None
    if "over" in parts:
        if kind == "owner" or (not is_call and mode is Mode.TEXT):
            raise parts["over"].error(
                "only words or keys in a room go over the agent.", "Remove it, or use audio."
            )
        over = 0 if written(parts["over"]) in ("0", "0.0") else parts["over"].number(_LONGEST_OVER_SECONDS)
    if kind == "owner":
        decision = one_of(given, Decision)
        return Step(given.place, f"owner {decision}", decision, expected)
    if kind == "press" and not is_call:
        raise given.error("only a caller has a keypad.", _CALLERS_ALONE)
    if kind == "audio" and not is_call and mode is Mode.TEXT:
        raise given.error("a text chat takes no audio.", "Play it with `mode: audio`.")
    value = str(beside(path, text)) if kind == "audio" else text
    sent_as = "type" if kind == "say" and mode is Mode.TEXT else kind
    try:
        action = steps.read(sent_as, value, settings)
    except InvalidInputError as error:
        raise given.error(error.cause.replace(f"--{sent_as}", kind), error.remedy) from None
    label = f"{kind} {' '.join(text.split())}{'' if over is None else f' (over, after {over:g} s)'}"
    return Step(given.place, label, action, expected, over)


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


def _calling(top: Mapping[str, Field], root: Field, party: Party) -> Calling:
    out, given = party is Party.CALLEE, top.get("from") or top.get("to")
    caller = written(given) if given else _CALLEE if out else Calling.caller
    if given and (out or not numbers.is_withheld(caller)):
        with located(given.place):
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
        call_parts.call_out(top, root) if out else None,
        call_parts.variables_of(top["variables"]) if "variables" in top else {},
    )


def _targets(field: Field) -> tuple[transfer_target.Target, ...]:
    given = texts(field)
    with located(field.place):
        return transfer_target.read(given)


def _option(name: str, field: Field) -> Any:
    if name == "transfer_lists":
        return {called: texts(one) for called, one in field.entries().items()}
    if name == "transfers":
        return [f"{target}={written(one)}" for target, one in field.entries().items()]
    return one_of(field, consent.Mode) if name == "consent" else written(field)
