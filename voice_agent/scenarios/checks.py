"""What was played, held against what was expected. No I/O."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from knowledge.journal.entries import ToolEvent, ToolStatus
from voice_agent.scenarios import matchers, stored_checks
from voice_agent.scenarios.played import Exchange, Played
from voice_agent.scenarios.results import Check, Result, StepResult, ToolCall, Turn, check
from voice_agent.scenarios.scenario import At, Expected, Open, Scenario, ToolUse

# The gate let it through, whatever came of it.
_RAN = (
    ToolStatus.OK,
    ToolStatus.FAILED,
    ToolStatus.CALLER_DECLINED,
    ToolStatus.TIMED_OUT,
    ToolStatus.UNKNOWN,
)
_NOT_STORED = "its arguments are not stored (a call needs consent for that)"


def judge(scenario: Scenario, played: Played, names: Mapping[str, str]) -> Result:
    """`names` has what the model calls each tool that the scenario names."""
    exchanges, events, call = played.exchanges, played.stored.tool_events, played.stored.call
    ends = [*(exchange.began for exchange in exchanges[1:]), played.hung_up_at]
    script = [("", "greeting", scenario.greeting), *((s.place, s.label, s.expected) for s in scenario.steps)]
    script += [("", f"model {one.did}", Expected()) for one in exchanges[len(script) :]]
    steps = []
    for (place, label, expected), exchange, end in zip(script, exchanges, ends, strict=False):
        tools = _between(events, exchange.began, end)
        checks = list(_checks(expected, [exchange], tools, names))
        if expected.interrupts and not exchange.obstacle:
            checks.append(_interrupted(expected.interrupts, played, exchange.began))
        if exchange.obstacle:
            checks.insert(0, check(place, "the step to be played", False, exchange.obstacle))
        turns = [Turn(role=said.role, text=said.text) for said in exchange.said]
        steps.append(
            StepResult(
                step=label, turns=turns, tool_events=tools, latency_ms=exchange.latency_ms, checks=checks
            )
        )
    for place, label, _ in script[len(exchanges) :]:
        over = f"the conversation had ended ({played.end_reason})"
        steps.append(StepResult(step=label, checks=[check(place, "the step to be played", False, over)]))

    whole, consent = scenario.expected, call.consent.status if call else None
    checks = list(_checks(whole, exchanges, [_call(event, event.status) for event in events], names))
    for wanted, what, found in (
        (whole.consent, "consent", consent),
        (whole.end_reason, "the end reason", played.end_reason),
    ):
        if wanted:
            checks.append(
                check(wanted.place, f"{what} to be {wanted.value}", found is wanted.value, f"it was {found}")
            )
    checks += stored_checks.of_call(whole.stored, played)
    return Result(
        file=str(scenario.path),
        name=scenario.name,
        session_id=played.stored.session_id,
        end_reason=played.end_reason,
        consent=consent,
        out_of_turns=played.out_of_turns,
        steps=steps if scenario.in_a_room else steps[1:],
        checks=checks,
    )


def _between(events: Sequence[ToolEvent], began: datetime, end: datetime) -> list[ToolCall]:
    """The calls that were under way then, each as it stood at the end."""
    return [
        _call(event, event.status if (event.ended_at or event.at) < end else Open.WAITING)
        for event in events
        if event.at < end and (event.ended_at or event.at) >= began
    ]


def _call(event: ToolEvent, status: str) -> ToolCall:
    reason = "" if status is Open.WAITING else event.reason
    return ToolCall(tool=event.tool, status=status, reason=reason, arguments=event.arguments)


def _checks(
    expected: Expected, exchanges: Sequence[Exchange], tools: Sequence[ToolCall], names: Mapping[str, str]
) -> Iterator[Check]:
    spoken = " ".join(said.text for exchange in exchanges for said in exchange.said if said.role == "agent")
    yield from matchers.of_words(expected.words, spoken, "the agent's speech")
    for use in expected.tools:
        yield _ran(use, [one for one in tools if one.tool == names[use.name]], tools)
    for use in expected.no_tools:
        yield _did_not_run(use, [one for one in tools if one.tool == names[use.name] and one.status in _RAN])
    if limit := expected.max_latency_ms:
        # Of the whole, the greeting is left out: it waits for a process to start, and answers nothing.
        answers = exchanges[1:] or exchanges
        slowest = max((one.latency_ms for one in answers if one.latency_ms is not None), default=None)
        yield check(
            limit.place,
            f"an answer within {limit.value:.0f} ms",
            slowest is not None and slowest <= limit.value,
            "none came" if slowest is None else f"it took {slowest} ms",
        )


def _ran(use: ToolUse, calls: Sequence[ToolCall], every: Sequence[ToolCall]) -> Check:
    passed = any(call.status == use.status and _has_arguments(use, call) for call in calls)
    if calls:
        found = "; ".join(_told(use, call) for call in calls)
    else:
        others = ", ".join(dict.fromkeys(call.tool for call in every if call.tool))
        found = f"it was not called (called: {others})" if others else "no tool was called"
    outcome = "to run" if use.status is ToolStatus.OK else f"to have the status {use.status}"
    return check(use.place, f"{use.name} {outcome}{_with(use)}", passed, found)


def _did_not_run(use: ToolUse, ran: Sequence[ToolCall]) -> Check:
    # Arguments that cannot be seen may be the forbidden ones.
    guilty = [call for call in ran if call.arguments is None or _has_arguments(use, call)]
    found = "; ".join(_told(use, call) for call in guilty)
    return check(use.place, f"{use.name} not to run{_with(use)}", not guilty, found)


def _has_arguments(use: ToolUse, call: ToolCall) -> bool:
    if not use.arguments:
        return True
    try:
        return call.arguments is not None and matchers.fits(
            dict(use.arguments), json.loads(call.arguments or "{}")
        )
    except (ValueError, RecursionError):
        return False


def _with(use: ToolUse) -> str:
    return f" with {matchers.described(dict(use.arguments))}" if use.arguments else ""


def _told(use: ToolUse, call: ToolCall) -> str:
    if call.status in _RAN:
        outcome = f"it ran ({call.status})"
    else:
        outcome = f"it was {call.status}" + (f" ({call.reason})" if call.reason else "")
    if not use.arguments:
        return outcome
    return (
        f"{outcome}, and {_NOT_STORED}"
        if call.arguments is None
        else f"{outcome} with {call.arguments[:300]}"
    )


def _interrupted(wanted: At[bool], played: Played, at: datetime) -> Check:
    """The turn that was under way is the agent's last to have begun by then."""
    spoken = [turn for turn in played.stored.turns if turn.role == "agent" and turn.at <= at]
    what = "the agent to be cut off" if wanted.value else "the agent to finish what it was saying"
    if not spoken:
        return check(wanted.place, what, False, "that turn is not stored (a call needs consent for that)")
    found = (
        f"it {'was cut off' if spoken[-1].interrupted else 'finished'}: {matchers.quoted(spoken[-1].text)}"
    )
    return check(wanted.place, what, spoken[-1].interrupted is wanted.value, found)
