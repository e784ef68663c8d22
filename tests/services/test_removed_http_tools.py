from knowledge import grants, mcp_servers
from policy.channels import Channel
from policy.tools import Effect, Grant
from tests.services.household import value
from tests.services.test_erasures import moved
from tests.tools.test_http_tools import declared
from voice_agent.services.http_tools import HttpTools, Secret
from voice_agent.tools.http.service import Service


async def test_an_http_tool_that_was_removed_since_the_backup_is_gone_with_its_grant(household, elsewhere):
    account_id = household.agent.account_id
    live = HttpTools(household.database, household.settings, account_id, operator=True)
    kept, *removed = (declared("http://127.0.0.1/unused", name=name) for name in ("kept", "refund", "cancel"))
    await live.put("shop", [kept, *removed], Secret())
    shop = await live.find("shop")
    async with household.scope() as scope:
        seen = {one.tool: one.fingerprint for one in await mcp_servers.tools_of(scope, shop)}
        await grants.put(
            scope, household.agent.id, [Grant("shop/*", Channel.PHONE, Effect.ALLOW, False, seen)]
        )
    path = await household.backup(with_keys=True)
    for one in removed:
        await live.remove(shop, one.name)

    done = await moved(household, path, elsewhere)

    for question in (
        "SELECT array_agg(tool) FROM mcp_tools",
        "SELECT tool_facts::jsonb FROM mcp_servers WHERE name = 'shop'",
        "SELECT seen::jsonb FROM grants WHERE tool = 'shop/*'",
    ):
        assert await value(elsewhere.database, question) == await value(household.database, question)
    restored = HttpTools(elsewhere.database, household.settings, account_id, operator=True)
    shown = await restored.show(shop)
    assert ([one.name for one in shown.tools], shown.unreviewed) == (["kept"], [])
    assert done.erased_again == {"mcp_tools": 2}


async def test_a_secret_that_was_replaced_or_removed_since_the_backup_does_not_come_back(
    household, elsewhere
):
    account_id, tool = household.agent.account_id, declared("http://127.0.0.1/unused", name="orders")
    live = HttpTools(household.database, household.settings, account_id, operator=True)
    for name in ("deleted", "kept", "redeclared", "removed", "replaced"):
        for secret in ("the-first-key", "the-old-key"):
            await live.put(name, [tool], Secret(secret))
    path = await household.backup(with_keys=True)
    for name, secret in {
        "deleted": "",
        "kept": "the-old-key",
        "removed": "",
        "replaced": "a-new-key",
    }.items():
        await live.give_secret(await live.find(name), Secret(secret))
    await live.put("redeclared", [tool], Secret("a-new-key"))
    await live.put("kept", [declared("http://127.0.0.1/other", name="other")], Secret())
    await live.remove(await live.find("deleted"))

    done = await moved(household, path, elsewhere)

    restored = HttpTools(elsewhere.database, household.settings, account_id, operator=True)
    secrets = {
        one.name: Service.of(await restored.find(one.name), household.vault).secret
        for one in await restored.every()
        if [each.name for each in one.tools] == ["orders"]
    }
    assert secrets == {"kept": "the-old-key", "redeclared": "", "removed": "", "replaced": ""}
    assert [one.partition("tool secret ")[2] for one in done.warnings] == [
        "redeclared`.",
        "removed`.",
        "replaced`.",
    ]
