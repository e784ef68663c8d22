"""Joining, signing in again, losing access, and the audit log's "who"."""

import asyncio

import pytest
from livekit import api
from playwright.async_api import expect

from knowledge import inbox, sessions
from policy.errors import RefusedError
from telephony.livekit_client import livekit_client
from tests.rig.browsers import BROWSER
from tests.rig.console import HOSTILE, console_of
from tests.rig.home import UsedHome
from tests.rig.members import CALLER, Browser, joined, line_with_message
from voice_agent.runtime import addresses
from voice_agent.web import audit_trail
from voice_agent.web.api import ROUTES


async def changes(console, **query):
    found = await console.ask("GET", "/audit-entries", kind="change", **query)
    return [(one["who"], one["reason"]) for one in reversed(found["items"])]


async def test_an_invitation_outlasts_a_preview_works_once_and_gives_way_to_a_newer_one(console):
    first = await console.ask("POST", "/members", {"name": "Dana"})
    again = f"/members/{first['member']['id']}/invitation"
    second = await console.ask("POST", again, {})
    # What a chat app fetches, and what a careless one would.
    await console.send("GET", "/sign-in?invited", headers={})
    await console.send("GET", f"/api/sign-in?link={second['url'].partition('#')[2]}", headers={})

    assert await Browser.using(console, first["url"]) is None
    dana = await Browser.using(console, second["url"])
    assert (await dana.ask("GET", "/me"))["member"]["name"] == "Dana"
    assert await Browser.using(console, second["url"]) is None
    late = await console.ask("POST", again, {"days": 1})
    async with console.scope() as scope:
        await scope.connection.execute("UPDATE credentials SET expires_at = now() WHERE kind = 'link'")
    assert await Browser.using(console, late["url"]) is None


async def test_staff_let_themselves_in_on_a_second_device_and_stay_signed_in_by_coming_back(console):
    dana = await joined(console, "Dana")
    phone = await Browser.using(console, (await dana.ask("POST", "/me/sign-in-link"))["url"])
    async with console.scope() as scope:
        await scope.connection.execute(
            "UPDATE credentials SET expires_at = now() + interval '1 hour' WHERE kind = 'browser'"
        )

    answer = await phone.send("GET", "/api/me")

    assert (await answer.json())["member"] == {"member_id": dana.id, "name": "Dana", "role": "staff"}
    assert [cookie["max-age"] for cookie in answer.cookies.values()] == [str(30 * 86400)]
    async with console.scope() as scope:
        renewed = "SELECT count(*) FROM credentials WHERE expires_at > now() + interval '29 days'"
        assert await scope.connection.fetchval(renewed) == 1
    assert (await console.fails("POST", "/me/sign-in-link"))["code"] == "refused"


async def test_a_token_that_expires_cannot_invite_anyone(console):
    console.token = (await console.ask("POST", "/tokens", {"name": "Short", "days": 1}))["token"]

    assert "outlive" in (await console.fails("POST", "/members", {"name": "Me", "role": "owner"}))["message"]
    assert len((await console.ask("GET", "/members"))["items"]) == 1


async def test_a_token_has_its_members_lines_or_its_own_and_is_no_member(console):
    (first, one), (second, other) = [await line_with_message(console) for _ in range(2)]
    dana = await joined(console, "Dana", first)

    for scope, item in (({"member_id": dana.id}, one), ({"line_ids": [str(second.id)]}, other)):
        made = await console.ask("POST", "/tokens", {"name": "Script"} | scope)
        bearer = {"Authorization": f"Bearer {made['token']}"}
        seen = await (await console.send("GET", "/api/inbox", headers=bearer)).json()
        assert [found["id"] for found in seen["items"]] == [str(item.id)]
        assert (await console.send("GET", "/api/keys", headers=bearer)).status == 403

    assert [one["name"] for one in (await console.ask("GET", "/members"))["items"]] == ["Owner", "Dana"]
    await console.ask("DELETE", f"/tokens/{made['credential']['id']}")
    async with console.scope() as scope:
        assert await scope.connection.fetchval("SELECT count(*) FROM members") == 2
    for wrong in ({"role": "staff"}, {"role": "owner", "line_ids": [str(first.id)]}, {"line_ids": []}):
        assert (await console.fails("POST", "/tokens", {"name": "Script"} | wrong))["code"] == "invalid"


@pytest.mark.parametrize("how", ["removed", "demoted"])
async def test_an_owner_who_goes_loses_their_stream_their_items_and_what_they_made_for_others(console, how):
    _, item = await line_with_message(console)
    sam, dana = await joined(console, "Sam", role="owner"), await joined(console, "Dana")
    await sam.ask("POST", f"/inbox/{item.id}/take")
    token = (await sam.ask("POST", "/tokens", {"name": "Hers", "member_id": dana.id}))["token"]
    link = (await sam.ask("POST", "/members", {"name": "Sam again", "role": "owner"}))["url"]

    async with console.http.get(f"{console.url}/api/events", headers=sam.headers) as stream:
        assert b"notices" in await stream.content.readline()
        if how == "removed":
            await console.ask("DELETE", f"/members/{sam.id}")
        else:
            await console.ask("PATCH", f"/members/{sam.id}", {"role": "staff", "line_ids": []})
        assert b"data:" not in await asyncio.wait_for(stream.content.read(), 60)

    assert (await sam.send("GET", "/api/keys")).status == (401 if how == "removed" else 403)
    assert (await console.send("GET", "/api/me", headers={"Authorization": f"Bearer {token}"})).status == 401
    assert await Browser.using(console, link) is None
    assert (await dana.send("GET", "/api/me")).status == 200
    async with console.scope() as scope:
        freed = await inbox.get(scope, item.id)
    assert (freed.assignee, freed.taken_at) == (None, None)


async def test_taking_a_line_hides_and_frees_its_items_alone_and_a_promotion_frees_none(console):
    (kept, stays), (taken, goes) = [await line_with_message(console) for _ in range(2)]
    dana = await joined(console, "Dana", kept, taken)
    for item in (stays, goes):
        await dana.ask("POST", f"/inbox/{item.id}/take")

    await console.ask("PATCH", f"/members/{dana.id}", {"line_ids": [str(kept.id)]})

    assert (await dana.fails("GET", f"/inbox/{goes.id}"))["code"] == "not_found"
    await console.ask("PATCH", f"/members/{dana.id}", {"role": "owner"})
    hers = await dana.ask("GET", "/inbox", assigned_to="me")
    assert [one["id"] for one in hers["items"]] == [str(stays.id)]


async def test_the_last_owner_stays_even_when_two_remove_each_other_at_once(console):
    first = (await console.ask("GET", "/me"))["member"]["member_id"]
    for method, body in (("DELETE", None), ("PATCH", {"role": "staff"})):
        assert "last owner" in (await console.fails(method, f"/members/{first}", body))["message"]
    sam = await joined(console, "Sam", role="owner")

    answers = await asyncio.gather(
        console.send("DELETE", f"/api/members/{sam.id}"), sam.send("DELETE", f"/api/members/{first}")
    )

    assert sorted(answer.ok for answer in answers) == [False, True]
    async with console.scope() as scope:
        assert str(await scope.connection.fetchval("SELECT id FROM members")) in (first, sam.id)


@pytest.mark.slow
async def test_removing_a_member_closes_their_room_and_voids_its_ticket(console, livekit, tmp_path):
    settings = UsedHome(tmp_path / "with-livekit", **livekit).settings
    server = addresses.running_livekit(settings)
    async with (
        console_of(console.database.url, settings, console.agent) as owner,
        livekit_client(server.url, server.key, server.secret) as client,
    ):
        sam = await joined(owner, "Sam", role="owner")
        his, ours = [await one.ask("POST", "/agents/{agent}/playground/rooms") for one in (sam, owner)]
        names = [his["room"], ours["room"]]
        for name in names:
            await client.room.create_room(api.CreateRoomRequest(name=name))

        await owner.ask("DELETE", f"/members/{sam.id}")

        left = await client.room.list_rooms(api.ListRoomsRequest(names=names))
        assert [room.name for room in left.rooms] == [ours["room"]]
        await client.room.delete_room(api.DeleteRoomRequest(room=ours["room"]))
    claims = api.TokenVerifier(server.key, server.secret).verify(his["token"])
    with pytest.raises(RefusedError, match="expired"):
        await sessions.claim(console.database, claims.room_config.agents[0].metadata, his["room"])


async def test_the_audit_log_names_who_made_each_change_once_and_nothing_of_a_caller(console):
    line, item = await line_with_message(console)
    dana, short = await joined(console, "Dana", line), str(item.id)[:8]
    await dana.ask("GET", f"/inbox/{item.id}")
    await dana.ask("POST", f"/inbox/{item.id}/notes", {"text": f"Ann is at {CALLER}"})
    await dana.ask("POST", f"/inbox/{item.id}/urgency", {"urgency": "urgent"})
    await dana.fails("POST", "/contacts/block", {"number": CALLER})
    await console.ask("POST", "/contacts/block", {"number": CALLER})
    await console.ask("DELETE", f"/members/{dana.id}")

    logged = await changes(console)

    assert [(who, reason.partition(":")[0].split()[0]) for who, reason in logged[:2]] == [
        ("Owner", "invite"),
        ("Dana", "sign"),
    ]
    assert [(who, reason.partition(": ")[2]) for who, reason in logged[2:4]] == [
        ("Dana", f"item {short}, text"),
        ("Dana", f"item {short}, urgency urgent"),
    ]
    assert logged[5:] == [("Owner", "remove member: Dana, staff on 1 line, with the token Tests")]
    assert CALLER[-7:] not in str(logged)
    assert await changes(console, who="dana") == logged[1:4]


def test_the_routes_that_the_audit_log_leaves_out_exist():
    assert {route.function.__name__ for route in ROUTES} >= audit_trail.ONLY_READING


@pytest.mark.slow
async def test_an_owner_invites_changes_and_removes_a_colleague_in_the_console(console):
    line, _ = await line_with_message(console)
    async with console.page("/settings/members") as page:
        await page.get_by_role("button", name="Invite").click()
        await page.get_by_label("Name").fill(HOSTILE)
        await page.get_by_role("button", name="Make the link").click()
        link = await page.get_by_label("Invitation link").input_value()
        await page.get_by_role("button", name="Done").click()
        row = page.get_by_role("row").filter(has_text=HOSTILE)
        await expect(row).to_contain_text(f"InvitedStaff · {line.number}")

        theirs = await page.context.browser.new_page(viewport={"width": 390, "height": 800})
        await theirs.goto(link)
        await expect(theirs.get_by_role("button", name="Sign in", exact=True)).to_be_visible()
        [_, invited] = (await console.ask("GET", "/members/access"))["items"]
        assert (invited["browsers"], bool(invited["invited_until"])) == (0, True)
        await theirs.get_by_role("button", name="Sign in", exact=True).click()
        await expect(theirs.get_by_text("Please ring me back.")).to_be_visible()

        await row.get_by_role("button", name="Change").click()
        await page.get_by_role("switch", name=line.number[-4:]).click()
        await page.get_by_role("button", name="Save").click()
        await expect(row).to_contain_text("Signed inStaff · No line")
        await expect(theirs.get_by_text("Please ring me back.")).to_have_count(0)
        await row.get_by_role("button", name="Remove").click()
        await page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        await expect(row).to_have_count(0)
        await expect(theirs.get_by_text("ask an owner for a new link")).to_be_visible()

        await page.get_by_role("link", name="The audit log").click()
        await expect(page.get_by_role("row").filter(has_text=f"Sign in: {BROWSER}").first).to_contain_text(
            HOSTILE
        )
