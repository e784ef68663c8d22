"""An applied agent's model choices: those of its manifest, with the keys and the server of its .env."""

from collections.abc import Mapping
from uuid import UUID

from knowledge.fleet import environment
from knowledge.model_choices import ModelChoice, Stage, StageChoice
from policy.errors import InvalidInputError
from voice_agent.fleet.manifest import Read
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.selection import COMPATIBLE, PIPELINE, checked, follows_key

_KEY, _URL = "OPENAI_API_KEY", "OPENAI_BASE_URL"


def chosen(
    read: Read,
    agent_id: UUID,
    variables: Mapping[str, str | None],
    keys: Keys,
    by_hand: Mapping[Stage, StageChoice],
) -> dict[Stage, StageChoice]:
    """As in the installation's environment, OpenAI's variables move the stages that nobody chose to OpenAI."""
    stages = dict(read.manifest.models)
    if variables.get(_KEY) or variables.get(_URL):
        for stage in filter(follows_key, PIPELINE):
            own = stages.get(stage) or by_hand.get(stage, StageChoice())
            if own.primary is None:
                stages[stage] = StageChoice(
                    primary=ModelChoice(provider=OPENAI), fallback=stages.get(stage, StageChoice()).fallback
                )
    done = {}
    for stage, own in stages.items():
        with read.at(f"models.{stage}"):
            done[stage] = StageChoice(
                primary=own.primary
                and _checked(stage, own.primary, agent_id, variables, keys, fallback=False),
                fallback=own.fallback
                and _checked(stage, own.fallback, agent_id, variables, keys, fallback=True),
            )
    return done


def _checked(
    stage: Stage,
    choice: ModelChoice,
    agent_id: UUID,
    variables: Mapping[str, str | None],
    keys: Keys,
    *,
    fallback: bool,
) -> ModelChoice:
    variable = choice.key or (_KEY if choice.provider == OPENAI else "")
    own = environment.key_name(agent_id, variable) if variables.get(variable) else None
    if choice.key and not own and not keys.source(choice.key.lower()):
        raise InvalidInputError(
            "`key` names a variable of the agent's .env or a stored key, and there is none of that name.",
            "Put the key itself in .env, and its name here.",
        )
    choice = checked(
        stage, choice.model_copy(update={"key": None}) if own else choice, keys, fallback=fallback
    )
    if choice.provider == OPENAI and (url := variables.get(_URL)):
        try:
            server = checked(stage, ModelChoice(provider=COMPATIBLE, model=OPENAI, url=url), keys)
        except InvalidInputError as error:
            raise InvalidInputError(f"{_URL} in its .env cannot be used. {error.cause}") from None
        choice = choice.model_copy(update={"url": server.url})
    return choice.model_copy(update={"key": own}) if own else choice
