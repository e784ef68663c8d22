"""A request that says whom it is for is served for nobody else."""

from tests.rig.fixtures import new_agent


async def test_a_request_for_another_member_or_account_is_refused(console):
    stranger = await console.of(await new_agent(console.database))
    await console.ask("POST", "/members", {"name": "Colleague", "role": "owner"})
    mine, strangers = [(await one.ask("GET", "/me"))["member"]["member_id"] for one in (console, stranger)]
    [colleagues] = [
        one["id"] for one in (await console.ask("GET", "/members"))["items"] if one["name"] == "Colleague"
    ]

    for member, status in ((strangers, 401), (colleagues, 401), (mine, 200)):
        headers = {"Authorization": f"Bearer {console.token}", "Voice-Agent-Member": member}
        changed = await console.send("PATCH", "/api/agents/{agent}", {"greeting": member}, headers=headers)
        exported = await console.send("GET", "/api/contacts/export", params={"for_member": member})

        assert (changed.status, exported.status) == (status, status)
        assert (await console.ask("GET", "/agents/{agent}"))["greeting"] == (mine if status == 200 else "")
