"""Lines as the commands print them."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from knowledge.line_states import LineState, Status
from knowledge.lines import Line, Options
from telephony.registration_settings import address_of
from voice_agent.cli.output import moment, table

States = Mapping[UUID, LineState]


def as_data(line: Line, states: States) -> dict[str, Any]:
    return {**line.model_dump(), "options": line.options.shown().model_dump(), "state": states.get(line.id)}


def listed(found: Sequence[Line], states: States) -> str:
    rows = [
        (line.number, o.consent, " ".join(o.languages), _way_in(o), _in_a_word(states.get(line.id)), o.name)
        for line in found
        for o in [line.options]
    ]
    return table(("number", "consent", "language", "way in", "state", "name"), rows, "No lines yet.")


def problems(found: Sequence[Line], states: States, said: Sequence[str] = ()) -> list[str]:
    return [
        f"{line.number}: {state.problem.cause} {state.problem.remedy}"
        for line in found
        if (state := states.get(line.id)) and state.problem and state.problem.cause not in " ".join(said)
    ]


def described(line: Line, state: LineState | None, agent: str, time_zone: str, webhook: object) -> str:
    options = line.options
    facts = {
        "Number": line.number,
        "Name": options.name,
        "Agent": agent,
        "Way in": _way_in(options),
        "State": state and state.detail,
        "Since": state and state.since and moment(state.since, time_zone),
        "Remedy": state and state.problem and state.problem.remedy,
        **_of_way(options),
    }
    settings = {
        "Consent": options.consent,
        "Language": options.language,
        "Also speaks": ", ".join(options.other_languages),
        "Greeting": options.greeting or "the default",
        "Persona": options.persona,
        "Calls for": options.owner_name,
        "Calls at once": options.max_calls,
        "Also dials": ", ".join(
            [*(f"+{code}" for code in options.countries), *["premium numbers"] * options.premium]
        ),
        "Transfers to": ", ".join(f"{name}={target}" for name, target in options.transfers.items()),
        "Days kept": options.retention_days or "until you erase them",
        "Webhook": webhook,
        "Trial model on real calls": options.trial_model,
    }
    return settings_table({name: value for name, value in facts.items() if value} | settings)


def settings_table(settings: Mapping[str, object]) -> str:
    return table((), [(name, _written(value)) for name, value in settings.items()])


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        value = "; ".join(value)
    return str(value or "none")


def _way_in(options: Options) -> str:
    if options.registration:
        return address_of(options.registration)
    if options.carrier:
        return options.carrier.name
    if options.trunk:
        return f"trunk, {options.trunk.address or 'calls in only'}"
    return "local"


def _of_way(options: Options) -> dict[str, str | None]:
    if registration := options.registration:
        return {
            "Transport": registration.transport
            + (", with a private authority" if registration.authority else ""),
            "Auth username": registration.auth_username,
            "Proxy": registration.proxy,
            "Dial format": registration.dial_format,
            "Dial prefix": registration.dial_prefix,
        }
    if carrier := options.carrier:
        return {"Account": carrier.account, "Public URL": carrier.public_url}
    if trunk := options.trunk:
        return {
            "Transport": trunk.transport,
            "Username out": trunk.username,
            "Username in": trunk.inbound_username,
            "Calls in from": ", ".join(trunk.allowed_addresses),
        }
    return {}


def _in_a_word(state: LineState | None) -> str:
    if state is None:
        return ""
    word = state.problem.kind if state.status is Status.READY and state.problem else state.status
    return word.replace("one_way", "one-way").replace("_", " ")
