"""Starting, pausing and cancelling a list of people to ring. The runner does the ringing."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts, call_lists, calls, contacts, lines
from knowledge.agents import Agent
from knowledge.call_lists import CallList, ListResults, ListState, Person, Terms
from knowledge.calls import Brief
from knowledge.database import Scope
from knowledge.fleet import lifecycle
from knowledge.lines import Line
from policy import call_lists as rules
from policy import variables
from policy.call_rules import Limits
from policy.channels import Channel
from policy.consent import Mode
from policy.contact_match import Vocabulary
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from telephony import numbers, outbound
from telephony.contact_files import people as people_files

NAME = "name"
_PROBLEMS_TOLD = 5
# What a spreadsheet saves for a formula that failed, in any of its languages: `#DIV/0!`, `#NAME?`, `#N/A`, `Err:502`.
_FAILED_FORMULA = re.compile(r"#[¡¿]?[A-ZÀ-Ü][A-ZÀ-Ü./0]+[!?]|#N[/.]?[ABDV]\.?|(?:Err|Fehler):\d{3}")


class Request(NamedTuple):
    # Contacts and numbers.
    to: Sequence[str]
    brief: Brief
    # The text of a CSV or vCard file with more of them.
    file: str | None = None
    line: str | None = None
    consent: Mode | None = None
    tries: int = rules.TRIES
    retry_minutes: int = rules.RETRY_MINUTES
    paused: bool = False
    granted_on: Channel | None = None


async def checked(
    scope: Scope, agent: Agent, request: Request, vocabulary: Vocabulary
) -> tuple[Terms, list[Person]]:
    """A list with any fault is refused whole, since half of one cannot be taken back once it has rung."""
    line = await outbound.line_of(scope, agent, request.line)
    await lifecycle.refuse_new(scope, line.agent_id, spoken=True)
    outbound.check_fields(line, request.brief, request.consent)
    needed = variables.named_in("\n".join([request.brief.objective, *request.brief.facts]))
    rows = [people_files.Row("", one, None, {}) for one in request.to]
    problems: list[str] = []
    if request.file is not None:
        wanted = [*needed, *line.options.variables.defaults]
        from_file, problems = people_files.read(request.file, numbers.region_of(line.number), wanted)
        rows += from_file
    if not problems and not 1 <= len(rows) <= rules.MOST_PEOPLE:
        raise InvalidInputError(
            f"A list has 1 to {rules.MOST_PEOPLE:,} people, and this has {len(rows):,}.",
            "Name contacts or numbers, or give a CSV file.",
        )
    people: dict[str, Person] = {}
    for row in rows[: rules.MOST_PEOPLE]:
        try:
            person = await _person(scope, line, row, needed, vocabulary)
            if people.setdefault(person.number, person) != person:
                raise InvalidInputError(
                    f"{person.number} is there twice, with different details.", "Keep one."
                )
        except (InvalidInputError, NotFoundError, RefusedError) as error:
            problems.append(f"{row.where}{error}")
        if len(problems) > _PROBLEMS_TOLD:
            break
    if problems:
        more = " There are more." if problems[_PROBLEMS_TOLD:] else ""
        raise InvalidInputError(f"Nobody was rung. {' '.join(problems[:_PROBLEMS_TOLD])}{more}")
    terms = Terms(
        agent_id=agent.id,
        granted_on=request.granted_on,
        line=line.number,
        brief=request.brief,
        consent=request.consent,
        most_tries=request.tries,
        retry_minutes=request.retry_minutes,
    )
    return terms, list(people.values())


async def start(
    scope: Scope, agent: Agent, request: Request, limits: Limits, vocabulary: Vocabulary
) -> ListResults:
    terms, people = await checked(scope, agent, request, vocabulary)
    await calls.lock(scope)
    if same := await call_lists.unfinished_like(scope, terms, people):
        raise RefusedError(
            f"The list {str(same)[:8]} has the same people and objective, and is not over.",
            "Resume it, or cancel it first.",
        )
    list_id = await call_lists.add(scope, terms, people, ListState.PAUSED)
    if not request.paused:
        await resume(scope, list_id, limits)
    return await call_lists.results(scope, list_id)


async def pause(scope: Scope, list_id: UUID) -> None:
    """A call that has begun goes on, as it does after `cancel`."""
    await _unfinished(scope, list_id)
    await call_lists.set_state(scope, list_id, ListState.PAUSED)


async def resume(scope: Scope, list_id: UUID, limits: Limits) -> None:
    """Also for a list that is waiting, which then looks at the limits again."""
    found = await _unfinished(scope, list_id)
    line = await lines.find(scope, found.line)
    limits = limits._replace(calls_at_once=line.options.max_calls)
    wait = rules.why_wait(await local_now(scope), await calls.load_on(scope, line, None, limits), limits)
    reason, until = wait or (None, None)
    await call_lists.set_state(scope, list_id, ListState.RUNNING, reason, until)


async def cancel(scope: Scope, list_id: UUID) -> None:
    await _unfinished(scope, list_id)
    await call_lists.set_state(scope, list_id, ListState.CANCELLED)


async def local_now(scope: Scope) -> datetime:
    return datetime.now(ZoneInfo((await accounts.current(scope)).time_zone))


async def _unfinished(scope: Scope, list_id: UUID) -> CallList:
    found = await call_lists.locked(scope, list_id)
    if found.state in (ListState.CANCELLED, ListState.DONE):
        raise RefusedError(f"That list is {found.state}.", "Start a new one to ring anyone again.")
    return found


async def _person(
    scope: Scope, line: Line, row: people_files.Row, needed: Sequence[str], vocabulary: Vocabulary
) -> Person:
    number = await outbound.number_of(scope, line, row.to, vocabulary)
    await outbound.check_route(scope, line, number)
    values: Mapping[str, str] = variables.checked(row.variables)
    named = row.name or await contacts.with_number(scope, number)
    for name in needed:
        if (
            name not in values
            and name not in line.options.variables.defaults
            and not (name == NAME and named)
        ):
            raise InvalidInputError(
                f"{row.name or row.to} has no value for {{{{{name}}}}}.",
                f"Give it in a CSV file, in a column headed {name}.",
            )
    if failed := next(
        (one for one in (row.name, *values.values()) if _FAILED_FORMULA.fullmatch(one or "")), None
    ):
        raise InvalidInputError(
            f"{failed} is a spreadsheet's error, which would be said on the call.", "Correct that cell."
        )
    return Person(number=number, name=row.name, variables=dict(values))
