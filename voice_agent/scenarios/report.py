"""Results for people to read."""

from voice_agent.scenarios.results import Result, Results, Status, StepResult

_MARKS = {Status.PASSED: "PASS", Status.FAILED: "FAIL", Status.ERROR: "ERROR"}


def of_one(result: Result, *, verbose: bool = False) -> str:
    """One line if it passed. Otherwise the whole conversation, with each failed check where it belongs."""
    heading = f"{_MARKS[result.status]:<5} {result.name} ({result.file})"
    if result.error:
        return f"{heading}\n      {result.error}"
    made = len(result.all_checks)
    heading += f", {made - len(result.failures)} of {made} checks, {result.seconds:.1f} s"
    if result.status is Status.PASSED and not verbose:
        return heading
    return "\n".join([heading, *(f"      {line}" for line in conversation(result)), ""])


def conversation(result: Result) -> list[str]:
    consent = f", consent {result.consent}" if result.consent else ""
    return [
        *(line for step in result.steps for line in _step(step)),
        *(["the model had used all its turns"] if result.out_of_turns else []),
        f"ended: {result.end_reason}{consent}; session {str(result.session_id)[:8]}",
        *(f"  FAILED {check}" for check in result.checks if not check.passed),
    ]


def summary(results: Results) -> str:
    passed, failed, errors = (results.counts[one] for one in (Status.PASSED, Status.FAILED, Status.ERROR))
    return f"{passed} passed, {failed} failed, {errors} could not be played."


def _step(step: StepResult) -> list[str]:
    lines = [
        *(f"heard: {turn.text}" for turn in step.turns if turn.role == "user"),
        *(f"tool:  {call.tool} {(call.arguments or '')[:200]} -> {call.status}" for call in step.tool_events),
        *(f"agent: {turn.text}" for turn in step.turns if turn.role == "agent"),
        *(f"FAILED {check}" for check in step.checks if not check.passed),
    ]
    latency = "" if step.latency_ms is None else f" [{step.latency_ms} ms]"
    # On one line each, so that nothing which a model says can pass for a line of the report.
    return [f"{step.step}{latency}", *(f"  {' '.join(line.splitlines())}" for line in lines)]
