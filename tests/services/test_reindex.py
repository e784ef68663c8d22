from knowledge import agents
from knowledge.model_choices import Stage
from tests.rig.fixtures import new_agent
from tests.rig.recall import recalled, remember, talked
from tests.services.household import value
from voice_agent.models.embedder import Served
from voice_agent.models.keys import Keys

MODELS = "SELECT array_agg(DISTINCT embedding_model) FROM passages WHERE agent_id = $1"


async def test_reindex_embeds_for_a_changed_model_and_leaves_other_accounts_alone(database, home, models):
    agent, other = await new_agent(database, models), await new_agent(database, models)
    await remember(database, agent, "My dentist is Dr Patel.")
    await talked(database, agent, "trip", "user: I booked the Kestrel.")
    await remember(database, other, "The shop opens at nine.")
    command = ("reindex", "--user", str(agent.account_id))
    first = await home.json(*command)
    async with database.account(agent.account_id) as scope:
        await agents.choose_model(
            scope, agent, Stage.EMBEDDINGS, models.choice().model_copy(update={"model": "new"})
        )

    second = await home.json(*command)

    assert (first["embedded"], second["embedded"]) == (2, 2)
    assert await value(database, MODELS, agent.id) == [second["model"]] != [first["model"]]
    assert await value(database, MODELS, other.id) == [""]
    assert (await home.json(*command))["embedded"] == 0


async def test_reindex_all_follows_a_model_that_changed_under_its_name_once_that_answers(
    database, home, models
):
    agent = await new_agent(database, models)
    await remember(database, agent, "My dentist is Dr Patel.")
    command = ("reindex", "--user", str(agent.account_id))
    models.failing = {"embeddings": 503}
    await home.fails(*command)
    models.failing = {}
    await home.json(*command)

    models.failing = {"embeddings": 503}
    await home.fails(*command, "--all")
    assert await value(database, "SELECT count(embedding) FROM passages") == 1

    models.failing, models.synonyms = {}, {"dentist": "teeth"}
    assert (await home.json(*command, "--all"))["embedded"] == 1
    embedder = Served(models.choice(), Keys(home.settings, {}))
    assert await recalled(database, agent, "teeth", embedder=embedder) == ["My dentist is Dr Patel."]
