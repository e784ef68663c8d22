import pytest

from knowledge import documents, secrets, skills
from knowledge.model_choices import Stage
from policy.errors import InvalidInputError
from policy.lifecycle import State
from tests.rig.tools import everything_stored
from voice_agent.models.keys import Keys
from voice_agent.runtime import addresses


async def test_parents_come_first_and_a_cycle_or_a_bad_manifest_changes_nothing(fleet):
    fleet.write("a", "master_id: b-id")
    fleet.write("b", "autostart: false")
    applied = await fleet.apply()
    before = await everything_stored(fleet.database)

    assert [(one.name, one.state) for one in applied.agents] == [("b", State.IDLE), ("a", State.ACTIVE)]
    assert [one.name for one in (await fleet.describe("b-id")).subordinates] == ["a"]
    for manifest, path, said in (
        ("master_id: a-id", fleet.root, "agent.yml:3: master_id makes a cycle"),
        ("master_id: a-id", fleet.root / "b", "a cycle: b under a under b"),
        ("master_id: nobody", fleet.root, "agent.yml:3: no agent has the id"),
        ("description: New.\nmodels:\n  llm: compatible x", fleet.root, "agent.yml:5: .* needs its URL"),
    ):
        fleet.write("b", manifest, env="NEW=1")
        with pytest.raises(InvalidInputError, match=said):
            await fleet.apply(path)
    assert sorted((await everything_stored(fleet.database)).splitlines()) == sorted(before.splitlines())


async def test_applying_again_never_silently_overwrites_an_edited_soul(fleet):
    async def applied(rules, **options):
        done = await fleet.apply(fleet.write("a", f"personality:\n  rules: {rules}"), **options)
        async with fleet.scope() as scope:
            return (await documents.current(scope, done.agents[0], documents.Kind.SOUL)).text, done.warnings

    assert [await applied("One."), await applied("Two.")] == [("One.", []), ("Two.", [])]
    async with fleet.scope() as scope:
        await documents.save(
            scope, await fleet.agent("a"), documents.Kind.SOUL, "Mine.", based_on=None, limit=99
        )
    for rules in ("Two.", "Three."):
        soul, [warning] = await applied(rules)
        assert (soul, "--overwrite-soul" in warning) == ("Mine.", True)
    assert await applied("Three.", overwrite_soul=True) == ("Three.", [])


async def test_settings_follow_the_manifest_and_the_env_is_encrypted_and_the_agents_alone(fleet, agent):
    more = "models:\n  llm: openai big\nskills:\n  exclude: [Reading Aloud]\nmemory:\n  maxim_categories: [Rules]"
    [own] = (await fleet.apply(fleet.write("a", more))).agents
    async with fleet.scope() as scope:
        keys, rules = await Keys.load(scope, fleet.settings), await skills.rules(scope, own)
    chat = own.models[Stage.LLM].primary

    assert (chat.model, chat.url, keys.named_by(chat)) == ("big", fleet.models.url, "key-of-a")
    assert (rules.exclude, own.maxim_categories) == (("reading-aloud",), ["rules"])
    assert (keys.sealed, keys.source(chat.key), (await fleet.agent(agent.name)).models) == ({}, None, {})
    assert "key-of-a" not in await everything_stored(fleet.database)

    (fleet.write("a") / ".env").write_text("")
    [own] = (await fleet.apply()).agents
    async with fleet.scope() as scope:
        assert (await secrets.sealed(scope), (await skills.rules(scope, own)).exclude) == ({}, ())
    assert (own.models[Stage.LLM].primary, own.maxim_categories) == (None, ["user", "self", "rules"])


async def test_a_missing_capability_parameter_secret_or_file_disables_the_role_with_the_reason(fleet):
    needs = {
        "odd": "ai.lm",
        "hook": "comm.gateway.webhook",
        "bot": "comm.gateway.telegram",
        "city": "env.CITY",
    }
    roles = {name: f"REQUIRES = {{{need!r}}}\nclass A(Role): ..." for name, need in needs.items()}
    await fleet.apply(fleet.write("a", "roles: [odd, hook, bot, city, gone]", **roles))
    tree = await fleet.describe("a")
    wanted = (
        "Did you mean ai.llm",
        "WEBHOOK_URL",
        "TELEGRAM_BOT_TOKEN",
        "CITY",
        "roles/gone.py",
        "None of its",
    )

    assert (tree.degraded, tree.degraded_agents) == (True, ["a"])
    assert all(said in reason for said, reason in zip(wanted, tree.reasons, strict=True))
    async with fleet.scope() as scope:
        await secrets.store(scope, addresses.vault(fleet.settings), "telegram_bot_token", "1:a")
    await fleet.apply(fleet.write("a", "roles: [bot]"))
    assert not (await fleet.describe("a")).degraded
