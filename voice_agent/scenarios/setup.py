"""A scenario meets the account: its agent, its tools' real names, and the line that a caller rings."""

from dataclasses import dataclass
from uuid import uuid4

from knowledge import agents, lines
from knowledge.agents import Agent
from knowledge.database import Database, Scope
from knowledge.fleet import lifecycle
from knowledge.lines import Line, Options
from knowledge.model_choices import ModelChoice, Stage
from knowledge.staging import Staging
from policy.channels import Channel
from policy.errors import InvalidInputError
from policy.intake import key_of
from policy.tools import address
from telephony import line_settings, outbound
from voice_agent.client import steps
from voice_agent.fleet.yaml_fields import located, nearest
from voice_agent.language import current
from voice_agent.models.keys import Keys
from voice_agent.models.selection import Selection, for_text, for_the_phone, select
from voice_agent.runtime.settings import Settings
from voice_agent.scenarios.scenario import Calling, Mode, Scenario
from voice_agent.tools import catalog, stand_ins, toolbox

# Reserved for fiction.
_NO_LINE = "+12025550100"
_FINDERS = (toolbox.SEARCH, toolbox.DESCRIBE)


@dataclass(frozen=True)
class PreparedScenario:
    scenario: Scenario
    agent: Agent
    staging: Staging
    line: Line | None
    # For each tool as the scenario writes it, what the model calls it.
    names: dict[str, str]
    selection: Selection
    keys: Keys
    # That of `say`, if anything is to be synthesised.
    voice: ModelChoice | None
    # Of the model that plays the other party, if one does.
    caller_models: Selection | None


async def prepare(
    database: Database, settings: Settings, scenario: Scenario, agent: Agent, *, agent_is_chosen: bool
) -> PreparedScenario:
    """`agent` plays unless the scenario names one, and whatever that says if it was chosen."""
    async with database.account(agent.account_id) as scope:
        if scenario.agent and not agent_is_chosen:
            with located(scenario.agent.place):
                agent = await agents.find(scope, scenario.agent.value)
        await lifecycle.refuse_new(scope, agent.id, spoken=scenario.in_a_room)
        line = await _line(scope, agent, scenario.calling) if scenario.calling else None
        keys, player = await Keys.load(scope, settings), agent
        if scenario.goal and scenario.goal.model_of:
            with located(scenario.goal.model_of.place):
                player = await agents.find(scope, scenario.goal.model_of.value)
    if line:
        _check_fields(scenario, line)
    if line:
        selection = for_the_phone(agent.models, keys, line.options.language)
    else:
        selection = (select if scenario.in_a_room else for_text)(agent.models, keys)
    names = await _names(database, agent, scenario)
    for name, given in scenario.stand_ins.items():
        if names[name] in (*stand_ins.OF_THE_CONVERSATION, *_FINDERS):
            raise InvalidInputError(
                f"{given.place}: {name} acts on the conversation itself, and has no stand-in.",
                "Remove it. `transfer: busy` makes a transfer fail.",
            )
    staging = Staging(
        stand_ins={names[name]: given.value for name, given in scenario.stand_ins.items()},
        line=line.options if line else None,
    )
    speaks = any(isinstance(step.action, steps.Say) for step in scenario.steps)
    speaks |= scenario.goal is not None and scenario.mode is Mode.AUDIO
    voice = steps.voice_for(selection, line.options.language if line else "en") if speaks else None
    caller_models = {Stage.LLM: for_text(player.models, keys)[Stage.LLM]} if scenario.goal else None
    return PreparedScenario(scenario, agent, staging, line, names, selection, keys, voice, caller_models)


def _check_fields(scenario: Scenario, line: Line) -> None:
    """A field that nobody asks for is refused, as a tool that nobody has is."""
    out, stored = scenario.calling.out if scenario.calling else None, scenario.expected.stored
    if out:
        with located(out.brief.place):
            outbound.check_fields(line, out.brief.value)
    for wanted, declared, whose in (
        (stored.result, out.brief.value.fields if out else (), "the call has no result"),
        (stored.intake, line.options.intake.fields, "the line has no intake"),
    ):
        known = [key_of(one.name) for one in declared]
        for name, (place, _) in wanted.items():
            if key_of(name) not in known:
                remedy = nearest(key_of(name), known) if known else "Declare it, or remove the check."
                raise InvalidInputError(f"{place}: {whose} field {name}.", remedy)


async def _line(scope: Scope, agent: Agent, calling: Calling) -> Line:
    """It is never stored. It copies the settings of a real one, without its way in or its webhook."""
    if calling.number:
        with located(calling.number.place):
            real: Line | None = await lines.find(scope, calling.number.value)
    else:
        real = next((line for line in await lines.every(scope) if line.agent_id == agent.id), None)
    number = real.number if real else _NO_LINE
    options = line_settings.made_local(real.options) if real else Options()
    for name, given in calling.options.items():
        with located(given.place):
            options = line_settings.changed(number, options, {name: given.value}, {})
            current.check(options.languages)
    return Line(
        id=uuid4(),
        account_id=agent.account_id,
        agent_id=agent.id,
        number=number,
        options=options,
        credentials=b"",
    )


async def _names(database: Database, agent: Agent, scenario: Scenario) -> dict[str, str]:
    """Granted or not. A name that no tool has is refused: that it did not run would prove nothing."""
    every = (await catalog.inputs_of(database, agent.account_id, agent.id, Channel.OWNER_TEXT)).tools
    exact = {name: name for name in _FINDERS}
    exact |= {known: one.name for one in every for known in (one.name, address(one.server, one.tool))}
    caseless = {known.lower(): name for known, name in exact.items()}
    names = {}
    for place, written in scenario.tools_named():
        if (name := exact.get(written) or caseless.get(written.lower())) is None:
            hint = nearest(written.lower(), exact)
            raise InvalidInputError(
                f"{place}: {agent.name} has no tool {written}.",
                hint if hint.endswith("?") else "`voice-agent policy show` lists the tools.",
            )
        names[written] = name
    return names
