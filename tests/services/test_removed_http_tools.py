from knowledge import grants, mcp_servers
from policy.channels import Channel
from policy.tools import Effect, Grant
from tests.services.household import value
from tests.services.test_erasures import moved
from tests.tools.test_http_tools import declared
from voice_agent.services.http_tools import HttpTools, Secret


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
