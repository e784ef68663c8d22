"""What can be tested of a line without ringing anybody."""

import asyncio

from knowledge import line_states
from knowledge.database import Database
from knowledge.line_states import LineState, Status
from knowledge.lines import Line, Trunk
from policy.errors import UnavailableError, VoiceAgentError
from telephony import encryption, sip_probe
from telephony.carriers import setup
from voice_agent.devstack.service_specs import Service
from voice_agent.models.selection import Selection, label
from voice_agent.runtime import addresses, processes, public_urls
from voice_agent.runtime.carrier_network import carrier_network
from voice_agent.runtime.settings import Settings
from voice_agent.services import line_connections, line_status, line_trunks
from voice_agent.services.doctor import Check, State, failed


async def of(
    database: Database, settings: Settings, line: Line, selection: Selection, *, operator: bool
) -> list[Check]:
    # A label has the model's URL, which may be the operator's.
    models = [label(one) if operator else one.model or one.provider for one, *_ in selection.values()]
    refusal = line_status.trial_refusal(line.options, selection)
    checks = [failed("models", refusal) if refusal else _ok("models", ", ".join(models))]
    if not processes.find(settings.home, Service.WORKER):
        checks.append(
            _todo("worker", "None runs in this home.", "Unless one runs elsewhere, start `voice-agent dev`.")
        )
    if line.options.is_local:
        local = _todo(
            "trunk", "This is a local line, with no carrier.", "Try it with `voice-agent call simulate`."
        )
        return [*checks, local]
    if line.options.trunk:
        return checks + await _of_trunk(database, settings, line, operator)
    return checks + await _of_gateway(database, settings, line, operator)


async def _of_gateway(database: Database, settings: Settings, line: Line, operator: bool) -> list[Check]:
    async with database.account(line.account_id) as scope:
        state = (await line_states.of_lines(scope, [line]))[line.id]
    secret, checks = line.opened(addresses.vault(settings)).password, []
    if registration := line.options.registration:
        try:
            await line_connections.try_registration(settings, registration, secret, operator=operator)
            checks.append(_ok("registrar", f"{registration.host} accepts the account."))
        except VoiceAgentError as error:
            checks.append(failed("registrar", error))
    if carrier := line.options.carrier:
        troubles = await setup.check(
            carrier_network(settings),
            line.number,
            carrier,
            secret,
            gateway_runs=state.status in (Status.READY, Status.FAILED),
        )
        checks += [failed("carrier", UnavailableError(one.cause, one.remedy)) for one in troubles] or [
            _ok("carrier", f"{carrier.name.title()} sends the number's calls to {carrier.public_url}.")
        ]
    # The gateway has usually met the same trouble.
    if state.detail not in [one.detail for one in checks]:
        checks.append(_of_state(state))
    return [
        *checks,
        _todo(
            "calls",
            "Only a call shows that the number leads here and that audio passes.",
            f"Ring {line.number}.",
        ),
    ]


def _of_state(state: LineState) -> Check:
    if state.problem:
        return failed("gateway", UnavailableError(state.problem.cause, state.problem.remedy))
    if state.status is Status.CONNECTING:
        return _todo("gateway", state.detail, "Check again in a moment.")
    return _ok("gateway", state.detail)


async def _of_trunk(database: Database, settings: Settings, line: Line, operator: bool) -> list[Check]:
    assert line.options.trunk
    try:
        created = await line_trunks.created(database, settings, line.number, operator=operator)
        checks = [
            _ok("livekit", f"Created {', '.join(created)}." if created else "It has the trunks and the rule.")
        ]
    except VoiceAgentError as error:
        checks = [failed("livekit", error)]
    if not (settings.livekit_url or processes.find(settings.home, Service.SIP)):
        checks.append(
            failed(
                "bridge", UnavailableError("livekit-sip is not running.", "Start `voice-agent dev --sip`.")
            )
        )
    if line.options.trunk.address:
        checks.append(await _probe(line.options.trunk, line.number, operator))
    if encryption.is_encrypted(line):
        checks.append(
            _todo(
                "encryption",
                "Calls in and out are refused unless their audio is encrypted.",
                "Turn on SRTP and TLS at the carrier, for both directions.",
            )
        )
    return [
        *checks,
        _todo(
            "calls out",
            "Passwords and audio are tried only by a call.",
            "Ring yourself with `voice-agent call place`.",
        ),
        _todo(
            "calls in",
            "Only a call shows that the carrier reaches your bridge.",
            f"Point the number at it, and ring {line.number}.",
        ),
    ]


async def _probe(trunk: Trunk, number: str, operator: bool) -> Check:
    host = sip_probe.host_of(trunk)
    try:
        at = None if operator else (await public_urls.addresses_of(host))[0]
        code = await asyncio.to_thread(sip_probe.probe, trunk, at)
    except public_urls.NotPublicError as error:
        return _todo("carrier", error.cause, f"The operator can run `voice-agent line check {number}`.")
    except OSError:
        return failed("carrier", UnavailableError(f"{host} has no address in DNS.", "Check the address."))
    except VoiceAgentError as error:
        return failed("carrier", error)
    return _ok("carrier", f"{trunk.address} answers SIP ({code}).")


def _ok(part: str, detail: str) -> Check:
    return Check(part=part, state=State.OK, detail=detail)


def _todo(part: str, detail: str, remedy: str) -> Check:
    return Check(part=part, state=State.TODO, detail=detail, remedy=remedy)
