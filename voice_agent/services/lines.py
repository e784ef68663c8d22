"""The owner's work on their lines: Postgres, and then whatever carries a line's calls."""

from typing import NamedTuple
from uuid import UUID

from knowledge import accounts, agents, assigned_numbers, lines
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.lines import Credentials, Line, Options
from knowledge.model_choices import Stage
from policy.errors import NotFoundError, RefusedError, UnavailableError, VoiceAgentError
from voice_agent.devstack import provisions
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models.local import catalog
from voice_agent.models.selection import Selection, local_models, voices_for
from voice_agent.runtime import addresses, gateway_address
from voice_agent.runtime.settings import Settings
from voice_agent.services import (
    line_changes,
    line_checks,
    line_connections,
    line_numbers,
    line_status,
    line_trunks,
    lines_public,
    model_downloads,
    multilingual_embedder,
)
from voice_agent.services.doctor import Check
from voice_agent.services.line_changes import Change as Change
from voice_agent.services.line_numbers import Right


class Saved(NamedTuple):
    line: Line
    new_webhook_secret: str | None
    remarks: list[str]
    # Why the line, which is stored, cannot take calls as it is.
    warnings: list[str]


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
            raise lines.taken(number)
        return await self._save(number, change, None)

    async def save(self, number: str, change: Change) -> Saved:
        """The same change again changes nothing."""
        return await self._save(number, change, await self.existing(number))

    async def save_worked_out(self, read: Line, change: Change) -> Saved:
        """For options that were worked out from `read`, and so would undo a change to them made since."""
        now = await self.existing(read.number)
        same = now and all(
            getattr(now.options, name) == getattr(read.options, name) for name in change.options
        )
        # Saving refuses a line that is no longer as it was read.
        return await self._save(read.number, change, now if same else read)

    async def _save(self, number: str, change: Change, before: Line | None) -> Saved:
        vault = addresses.vault(self._settings)
        old, stored = (before.options, before.opened(vault)) if before else (Options(), Credentials())
        async with self._database.account(self._agent.account_id) as scope:
            own = await accounts.is_operator(scope)
        options, right = await self._allowed(number, before, change, own)
        credentials = line_changes.credentials_after(stored, old, options, change, operator=self._operator)
        agent_id = before.agent_id if before and not change.move_to_agent else self._agent.id
        selection = await self._selection(agent_id, options)
        await self._install_voices(options, selection)
        remarks: list[str] = []
        warnings: list[str] = []
        if options.registration and "password" in change.passwords:
            remarks, warnings = await self._try_registration(number, options, credentials, right)
        if options.carrier and _concerns_carrier(old, options, change):
            options, remarks = await line_connections.set_up_carrier(
                self._settings, number, options, credentials
            )
            if self._operator or own:
                remarks.append(f"Its public URL has to lead to {gateway_address.url(self._settings)}.")
        options, credentials = line_connections.with_urls_as_credentials(options, credentials)
        sealed = (
            before.credentials
            if before and credentials == stored
            else vault.seal(credentials.model_dump_json())
        )
        try:
            async with self._database.account(self._agent.account_id) as scope:
                await lines.hold_unchanged(scope, number, before)
                line = await lines.put(scope, agent_id, number, options, sealed)
                await line_numbers.settle(scope, line, right)
                answering = await agents.find(scope, agent_id)
        except VoiceAgentError:
            await self._abandon_carrier(number, options, credentials)
            raise
        if before:
            remarks += await line_connections.leave_carrier(self._settings, before, options)
        if options.trunk or old.trunk:
            remarks += await line_trunks.update(
                self._database, self._settings, number, operator=self._operator
            )
        if options.languages != ("en",):
            remarks += await multilingual_embedder.choose_if_needed(
                self._database, self._settings, answering, operator=self._operator
            )
        if refusal := line_status.trial_refusal(options, selection):
            remarks.append(str(refusal))
        is_new = credentials.webhook_secret not in ("", stored.webhook_secret)
        return Saved(line, credentials.webhook_secret if is_new else None, remarks, warnings)

    async def remove(self, number: str) -> list[str]:
        async with self._database.account(self._agent.account_id) as scope:
            await lines.remove(scope, line := await lines.find(scope, number))
        return await _disconnect(self._database, self._settings, line, operator=self._operator)

    async def check(self, number: str) -> list[Check]:
        async with self._database.account(self._agent.account_id) as scope:
            line = await lines.find(scope, number)
        selection = await self._selection(line.agent_id, line.options)
        return await line_checks.of(self._database, self._settings, line, selection, operator=self._operator)

    async def _allowed(
        self, number: str, before: Line | None, change: Change, own: bool
    ) -> tuple[Options, Right]:
        """The options after the change, if whoever asks may make it."""
        old, account_id = before.options if before else Options(), self._agent.account_id
        new = line_changes.options_after(number, old, change)
        new = lines_public.with_reach(old, new, operator=self._operator, own_account=own)
        right = await line_numbers.right_to(
            self._database, account_id, number, before, new, operator=self._operator, own_account=own
        )
        if not self._operator:
            await lines_public.check(old, new, change, own)
            if right is Right.ASSIGNED and not own:
                # What it allowed itself at its own provider does not carry over to the operator's bridge.
                lines_public.check_costs(number, Options() if new.trunk and old.through_gateway else old, new)
                lines_public.check_dial_prefix(number, old, new, change)
        return new, right

    async def _selection(self, agent_id: UUID, options: Options) -> Selection:
        async with self._database.account(self._agent.account_id) as scope:
            return await line_status.models_of(scope, self._settings, agent_id, options)

    async def _install_voices(self, options: Options, selection: Selection) -> None:
        if options.languages == ("en",) or not catalog.has_libraries(Stage.TTS):
            return
        install = provisions.install_models if self._operator else model_downloads.wait_until_downloaded
        for code in options.languages:
            try:
                await install(self._settings, local_models([voices_for(selection, [code])]))
            except (NotFoundError, UnavailableError) as error:
                raise UnavailableError(
                    f"The line was not saved, since its {LANGUAGES[code].name} voice is missing. {error}",
                    "A provider's voice needs no download: see `voice-agent model set tts --help`.",
                ) from None
        # The language may need a larger recogniser than the agent's other conversations.
        recognisers = local_models([{Stage.STT: selection[Stage.STT]}], strict=False)
        if larger := [(stage, model) for stage, model in recognisers if model != catalog.DEFAULTS[stage]]:
            await install(self._settings, larger)

    async def _try_registration(
        self, number: str, options: Options, credentials: Credentials, right: Right
    ) -> tuple[list[str], list[str]]:
        """Remarks and warnings. A router may be off, so a failure stops only a line that has no other proof."""
        assert options.registration
        try:
            await line_connections.try_registration(
                self._settings, options.registration, credentials.password, operator=self._operator
            )
        except VoiceAgentError as error:
            if right is Right.CREDENTIALS:
                raise RefusedError(
                    f"{error.cause} {number} is not assigned to this account, so nothing was saved.",
                    error.remedy,
                ) from None
            return [], [f"The line is saved, but it cannot take calls yet. {error}"]
        return [f"{options.registration.host} accepts the account."], []

    async def _abandon_carrier(self, number: str, options: Options, credentials: Credentials) -> None:
        """After a change that could not be stored. Another, which was, may be using the same account."""
        now = await self.existing(number) if options.carrier else None
        if options.carrier and not (now and options.carrier.same_account(now.options.carrier)):
            await line_connections.undo_carrier(self._settings, number, options.carrier, credentials)


async def take_back(database: Database, settings: Settings, number: str, *, with_line: bool) -> list[str]:
    """For the operator: the number is assigned to nobody afterwards. Returns what there is to tell."""
    if (holder := await assigned_numbers.holder(database, number)) is None:
        raise NotFoundError(
            f"{number} is assigned to no account.", "`voice-agent line numbers` lists those that are."
        )
    async with database.account(holder) as scope:
        await assigned_numbers.take_back(scope, number)
        line = next((one for one in await lines.every(scope) if one.number == number), None)
        if line is None:
            return []
        if not with_line:
            raise RefusedError(
                f"That also removes the line {number} of the account {(await accounts.current(scope)).name}, with its "
                "settings and passwords.",
                "Say --yes.",
            )
        await lines.remove(scope, line)
    return await _disconnect(database, settings, line, operator=True)


async def _disconnect(database: Database, settings: Settings, line: Line, *, operator: bool) -> list[str]:
    if line.options.trunk:
        return await line_trunks.update(database, settings, line.number, operator=operator)
    return await line_connections.leave_carrier(settings, line)


def _concerns_carrier(old: Options, new: Options, change: Change) -> bool:
    """Giving the same carrier again mends what was changed in its console. It is also told whom the line may ring."""
    given = any(value is not None for value in change.carrier.values())
    return given or "password" in change.passwords or new.countries != old.countries
