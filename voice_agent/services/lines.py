"""The owner's work on their lines: Postgres first, then the models and LiveKit that a line needs."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import UUID

from knowledge import agents, lines
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.lines import Credentials, Line, Options, Trunk
from knowledge.model_choices import Stage
from policy.errors import InvalidInputError, UnavailableError, VoiceAgentError
from telephony import encryption, line_settings, sip_probe, trunks
from voice_agent.conversation.sip_api import sip_api
from voice_agent.devstack import provisions
from voice_agent.devstack.service_specs import Service
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import Selection, for_the_phone, label, local_models, uses_trial_model
from voice_agent.runtime import addresses, processes, public_urls
from voice_agent.runtime.settings import Settings, checked_url
from voice_agent.services import lines_public, model_downloads
from voice_agent.services.doctor import Check, State, failed

_TRIAL = "Calls are refused while the agent's chat model is the local trial one."
_TRIAL_REMEDY = "Choose another with `voice-agent model set llm`, or say --trial-model."


class Change(NamedTuple):
    options: Mapping[str, Any]
    trunk: Mapping[str, Any] = {}
    passwords: Mapping[str, str] = {}
    webhook: str | None = None
    # Otherwise a line that exists stays with its agent.
    move_to_agent: bool = False
    # It becomes a local line, and its trunk's passwords are forgotten.
    without_trunk: bool = False
    new_webhook_secret: bool = False


class Saved(NamedTuple):
    line: Line
    new_webhook_secret: str | None
    remarks: list[str]


class PhoneLines:
    def __init__(
        self, database: Database, settings: Settings, agent: Agent, *, operator: bool = True
    ) -> None:
        """Anyone but the operator reaches public addresses only, and learns nothing of other accounts' lines."""
        self._operator = operator
        self._database = database
        self._settings = settings
        self._agent = agent

    async def existing(self, number: str) -> Line | None:
        async with self._database.account(self._agent.account_id) as scope:
            return next((line for line in await lines.every(scope) if line.number == number), None)

    async def add(self, number: str, change: Change) -> Saved:
        if await self.existing(number):
            raise InvalidInputError(f"{number} is one of your lines already.", "Change that one.")
        return await self.save(number, change)

    async def save(self, number: str, change: Change) -> Saved:
        """The same change again changes nothing."""
        vault, before = addresses.vault(self._settings), await self.existing(number)
        options = line_settings.changed(
            number, before.options if before else Options(), change.options, change.trunk
        )
        if not all(password and password.isprintable() for password in change.passwords.values()):
            raise InvalidInputError(
                "A password is empty or unreadable.", "Type it, or send it on standard input."
            )
        old = before.opened(vault) if before else Credentials()
        credentials = old.model_copy(update=change.passwords)
        if change.without_trunk:
            options = options.model_copy(update={"trunk": None})
        for user, password in (("username", "password"), ("inbound_username", "inbound_password")):
            if change.without_trunk or change.trunk.get(user) == "":
                credentials = credentials.model_copy(update={password: ""})
        if not self._operator:
            await lines_public.check(
                before.options if before else Options(), options, change.passwords, change.webhook
            )
        if change.webhook is not None:
            try:
                checked_url(change.webhook or "http://none", ("http", "https"), "https://example.com/calls")
            except ValueError as error:
                raise InvalidInputError(f"The webhook's address is wrong: {error}.") from None
            credentials = line_settings.with_webhook(
                credentials, change.webhook, public_only=not self._operator
            )
        if change.new_webhook_secret:
            credentials = line_settings.with_new_webhook_secret(credentials)
        agent_id = before.agent_id if before and not change.move_to_agent else self._agent.id
        selection = await self._selection(agent_id, options)
        if options.language != "en" and catalog.has_libraries(Stage.TTS):
            install = provisions.install_models if self._operator else model_downloads.wait_until_downloaded
            await install(self._settings, local_models([{Stage.TTS: selection[Stage.TTS]}]))
        sealed = (
            before.credentials if before and credentials == old else vault.seal(credentials.model_dump_json())
        )
        async with self._database.account(self._agent.account_id) as scope:
            await lines.hold_unchanged(scope, number, before)
            line = await lines.put(scope, agent_id, number, options, sealed)
        remarks = await self._reconcile(number) if options.trunk or (before and before.options.trunk) else []
        if options.trunk and uses_trial_model(selection) and not options.trial_model:
            remarks.append(f"{_TRIAL} {_TRIAL_REMEDY}")
        new_secret = credentials.webhook_secret not in ("", old.webhook_secret)
        return Saved(line, credentials.webhook_secret if new_secret else None, remarks)

    async def remove(self, number: str) -> list[str]:
        async with self._database.account(self._agent.account_id) as scope:
            await lines.remove(scope, line := await lines.find(scope, number))
        return await self._reconcile(number) if line.options.trunk else []

    async def check(self, number: str) -> list[Check]:
        async with self._database.account(self._agent.account_id) as scope:
            line = await lines.find(scope, number)
        selection, trunk = await self._selection(line.agent_id, line.options), line.options.trunk
        # A label has the model's URL, which may be the operator's.
        models = [
            label(one) if self._operator else one.model or one.provider for one, *_ in selection.values()
        ]
        checks = [Check(part="models", state=State.OK, detail=", ".join(models))]
        if trunk and uses_trial_model(selection) and not line.options.trial_model:
            checks = [Check(part="models", state=State.FAILED, detail=_TRIAL, remedy=_TRIAL_REMEDY)]
        if not processes.find(self._settings.home, Service.WORKER):
            checks.append(
                _todo(
                    "worker", "None runs in this home.", "Unless one runs elsewhere, start `voice-agent dev`."
                )
            )
        if trunk is None:
            return [
                *checks,
                _todo(
                    "trunk",
                    "This is a local line, with no carrier.",
                    "Try it with `voice-agent call simulate`.",
                ),
            ]
        try:
            created = await self._created(number)
            checks.append(
                Check(
                    part="livekit",
                    state=State.OK,
                    detail=f"Created {', '.join(created)}." if created else "It has the trunks and the rule.",
                )
            )
        except VoiceAgentError as error:
            checks.append(failed("livekit", error))
        if not (self._settings.livekit_url or processes.find(self._settings.home, Service.SIP)):
            checks.append(
                Check(
                    part="bridge",
                    state=State.FAILED,
                    detail="livekit-sip is not running.",
                    remedy="Start `voice-agent dev --sip`.",
                )
            )
        if trunk.address:
            checks.append(await self._carrier(trunk, number))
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
                f"Point the number at it, and ring {number}.",
            ),
        ]

    async def _selection(self, agent_id: UUID, options: Options) -> Selection:
        async with self._database.account(self._agent.account_id) as scope:
            agent = await agents.find(scope, agent_id)
            return for_the_phone(agent.models, await Keys.load(scope, self._settings), options.language)

    async def _reconcile(self, number: str) -> list[str]:
        if addresses.livekit(self._settings) is None:
            return [
                "LiveKit is not running. Its trunks are brought up to date when `voice-agent dev` starts."
            ]
        try:
            return [f"Created {what}." for what in await self._created(number)]
        except VoiceAgentError as error:
            if self._operator:
                raise
            # The line is stored by now, and an error would lose its webhook's new secret.
            return [str(error)]

    async def _created(self, number: str) -> list[str]:
        """The trunks of all accounts are brought up to date together, so a failure may name another's line."""
        addresses.running_livekit(self._settings)
        try:
            async with sip_api(self._database, self._settings) as sip_client:
                created = await trunks.reconcile(sip_client, self._database)
        except VoiceAgentError:
            if self._operator:
                raise
            raise UnavailableError(
                "LiveKit did not take the trunks.", "The operator sees why with `voice-agent line check`."
            ) from None
        return [what for what in created if self._operator or what.endswith(number)]

    async def _carrier(self, trunk: Trunk, number: str) -> Check:
        host = sip_probe.host_of(trunk)
        try:
            at = None if self._operator else (await public_urls.addresses_of(host))[0]
            code = await asyncio.to_thread(sip_probe.probe, trunk, at)
        except public_urls.NotPublicError as error:
            return _todo("carrier", error.cause, f"The operator can run `voice-agent line check {number}`.")
        except OSError:
            return failed("carrier", UnavailableError(f"{host} has no address in DNS.", "Check the address."))
        except VoiceAgentError as error:
            return failed("carrier", error)
        return Check(part="carrier", state=State.OK, detail=f"{trunk.address} answers SIP ({code}).")


def _todo(part: str, detail: str, remedy: str) -> Check:
    return Check(part=part, state=State.TODO, detail=detail, remedy=remedy)
