"""Keeps LiveKit's trunks and dispatch rules as the lines in Postgres say. LiveKit's copy may be lost at any time."""

from datetime import timedelta
from typing import NamedTuple

import aiohttp
from livekit import api

from knowledge.database import Database
from knowledge.lines import Credentials, Line, Trunk, lock_trunks
from knowledge.secrets import Vault
from policy.errors import UnavailableError
from telephony.encryption import set_encryption
from telephony.livekit_client import LiveKitClient

LINE_PREFIX = "line:"
ROOM_PREFIX = "call"
_TRANSPORTS = {
    "udp": api.SIPTransport.SIP_TRANSPORT_UDP,
    "tcp": api.SIPTransport.SIP_TRANSPORT_TCP,
    "tls": api.SIPTransport.SIP_TRANSPORT_TLS,
}
_TrunkInfo = api.SIPInboundTrunkInfo | api.SIPOutboundTrunkInfo


class SipApi(NamedTuple):
    livekit: LiveKitClient
    vault: Vault
    # The name under which this installation's workers are dispatched.
    dispatch_name: str
    call_seconds: float

    def name_of(self, line: Line) -> str:
        return f"{self.dispatch_name}-{line.id.hex}"

    def room_for(self, line: Line) -> api.RoomConfiguration:
        return room_for(self.dispatch_name, line)


def room_for(dispatch_name: str, line: Line) -> api.RoomConfiguration:
    """Of a call in, on any way in."""
    dispatch = api.RoomAgentDispatch(agent_name=dispatch_name, metadata=f"{LINE_PREFIX}{line.id}")
    return api.RoomConfiguration(max_participants=1, agents=[dispatch])


async def reconcile(sip_client: SipApi, database: Database) -> list[str]:
    """Create what is missing, change what differs, and delete ours that no line has. Returns what was written."""
    try:
        async with database.operator() as scope:
            return await _reconcile(sip_client, await lock_trunks(scope))
    except (api.TwirpError, aiohttp.ClientError, TimeoutError) as error:
        said = error.message if isinstance(error, api.TwirpError) else "it does not answer"
        remedy = (
            "Give LiveKit a Redis, which it keeps trunks in."
            if "not connected" in said
            else "Run `voice-agent doctor`."
        )
        raise UnavailableError(f"LiveKit did not take the trunks ({said}).", remedy) from None


async def outbound_trunk(sip_client: SipApi, database: Database, line: Line) -> str:
    for again in (True, False):
        listed = await sip_client.livekit.retrying.sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest())
        for trunk in listed.items:
            if trunk.name == sip_client.name_of(line):
                return trunk.sip_trunk_id
        if again:
            await reconcile(sip_client, database)
    raise UnavailableError(
        f"The line {line.number} has no outbound trunk.",
        "Give it an address for calls out (--trunk-address).",
    )


async def _reconcile(sip_client: SipApi, lines: list[Line]) -> list[str]:
    sip, ours = sip_client.livekit.sip, f"{sip_client.dispatch_name}-"
    wanted = {sip_client.name_of(line): (line, _trunks_of(sip_client, line)) for line in lines}
    kept: dict[tuple[str, str], str] = {}
    # These are changed in place: between a deletion and a creation, a call would find no trunk.
    outdated: set[tuple[str, str]] = set()
    inbound = (await sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest())).items
    outbound = (await sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest())).items
    trunks = [("in", t.name, t.metadata, t.sip_trunk_id) for t in inbound]
    trunks += [("out", t.name, t.metadata, t.sip_trunk_id) for t in outbound]
    for kind, name, version, trunk_id in trunks:
        if name in wanted and kind in wanted[name][1] and (kind, name) not in kept:
            kept[kind, name] = trunk_id
            if version != wanted[name][1][kind].metadata:
                outdated.add((kind, name))
        elif name.startswith(ours):
            await sip.delete_trunk(api.DeleteSIPTrunkRequest(sip_trunk_id=trunk_id))
    for rule in (await sip.list_dispatch_rule(api.ListSIPDispatchRuleRequest())).items:
        if list(rule.trunk_ids) == [kept.get(("in", rule.name))] and ("rule", rule.name) not in kept:
            kept["rule", rule.name] = rule.sip_dispatch_rule_id
        elif rule.name.startswith(ours):
            await sip.delete_dispatch_rule(
                api.DeleteSIPDispatchRuleRequest(sip_dispatch_rule_id=rule.sip_dispatch_rule_id)
            )
    written = []
    for name, (line, trunks_of_line) in wanted.items():
        for kind, trunk in trunks_of_line.items():
            if (kind, name) not in kept or (kind, name) in outdated:
                kept[kind, name] = await _write(sip_client, trunk, kept.get((kind, name)))
                written.append(f"the {kind}bound trunk of {line.number}")
        if ("rule", name) not in kept:
            await _create_rule(sip_client, line, kept["in", name])
            written.append(f"the dispatch rule of {line.number}")
    return written


def _trunks_of(sip_client: SipApi, line: Line) -> dict[str, _TrunkInfo]:
    """By direction, each with its version in `metadata`."""
    assert line.options.trunk
    credentials = line.opened(sip_client.vault)
    trunks: dict[str, _TrunkInfo] = {"in": _inbound(sip_client, line.options.trunk, credentials)}
    if line.options.trunk.address:
        trunks["out"] = _outbound(line.options.trunk, credentials)
    for trunk in trunks.values():
        trunk.name = sip_client.name_of(line)
        trunk.numbers.append(line.number)
        set_encryption(trunk, line)
        # Of all that is sent, so that a release that sends something else also changes the trunks that exist.
        # It gives no password away.
        trunk.metadata = sip_client.vault.digest(trunk.SerializeToString(deterministic=True).hex())[:16]
    return trunks


def _inbound(sip_client: SipApi, given: Trunk, credentials: Credentials) -> api.SIPInboundTrunkInfo:
    trunk = api.SIPInboundTrunkInfo(
        allowed_addresses=given.allowed_addresses,
        auth_username=given.inbound_username or "",
        auth_password=credentials.inbound_password,
    )
    # On the leg itself, so that it drops even if every process of ours is gone.
    trunk.max_call_duration.FromTimedelta(timedelta(seconds=sip_client.call_seconds + 15))
    trunk.ringing_timeout.FromTimedelta(timedelta(seconds=30))
    return trunk


def _outbound(given: Trunk, credentials: Credentials) -> api.SIPOutboundTrunkInfo:
    trunk = api.SIPOutboundTrunkInfo(
        address=given.address,
        transport=_TRANSPORTS[given.transport],
        auth_username=given.username or "",
        auth_password=credentials.password,
    )
    # Telnyx asks for this header, to tell which of its connections a call belongs to.
    if trunk.auth_username and trunk.address.partition(":")[0].endswith(".telnyx.com"):
        trunk.headers["X-Telnyx-Username"] = trunk.auth_username
    return trunk


async def _write(sip_client: SipApi, trunk: _TrunkInfo, existing: str | None) -> str:
    sip = sip_client.livekit.sip
    if isinstance(trunk, api.SIPInboundTrunkInfo):
        if existing:
            return (await sip.update_inbound_trunk(existing, trunk)).sip_trunk_id
        return (await sip.create_inbound_trunk(api.CreateSIPInboundTrunkRequest(trunk=trunk))).sip_trunk_id
    if existing:
        return (await sip.update_outbound_trunk(existing, trunk)).sip_trunk_id
    return (await sip.create_outbound_trunk(api.CreateSIPOutboundTrunkRequest(trunk=trunk))).sip_trunk_id


async def _create_rule(sip_client: SipApi, line: Line, trunk_id: str) -> None:
    rule = api.SIPDispatchRuleInfo(
        name=sip_client.name_of(line),
        trunk_ids=[trunk_id],
        rule=api.SIPDispatchRule(
            dispatch_rule_individual=api.SIPDispatchRuleIndividual(room_prefix=ROOM_PREFIX)
        ),
        room_config=sip_client.room_for(line),
    )
    await sip_client.livekit.sip.create_dispatch_rule(api.CreateSIPDispatchRuleRequest(dispatch_rule=rule))
