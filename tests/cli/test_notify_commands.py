from tests.rig.notifications import LINE, PASSWORD, mail_server


async def test_a_destination_is_added_tested_changed_and_removed(home, agent):
    await home.json("line", "add", LINE)
    async with mail_server() as mail:
        adding = (
            "notify",
            "add",
            "email",
            "me@example.com",
            "--server",
            f"localhost:{mail.port}",
            "--login",
            "me",
        )
        await home.json(*adding, "--line", LINE, stdin=f"{PASSWORD}\n")
        await home.json("notify", "test", "email")
    assert (mail.subjects, mail.logins) == (["Test from your voice agent"], [("me", False)])

    assert "refuses the connection" in await home.fails("notify", "test", "email")
    assert "refuses the connection" in (await home.run("notify", "list")).out
    assert [one["status"] for one in await home.json("notify", "log")] == ["failed", "sent"]
    changed = await home.json(
        "notify", "set", "email", "--event", "none", "--line", "all", "--digest", "18:00"
    )
    assert (changed["events"], changed["lines"], changed["digest_at"]) == ([], [], "18:00:00")
    assert "not at Twilio or Telnyx" in await home.fails("notify", "callers", "--sms", "ask")
    assert await home.json("notify", "remove", "email") == {"removed": "email"}


async def test_a_cap_and_a_price_are_set_and_taken_back(home, agent):
    assert (await home.json("cost", "cap", "$7.50"))["cap"] == 7.5
    assert "above zero" in await home.fails("cost", "cap", "nan")
    await home.json("cost", "price", "carrier/inbound", "--per-minute", "0.0085")

    assert (await home.run("cost", "prices")).out == "carrier/inbound  $0.0085 per minute\n"
    assert (await home.run("cost", "show")).out.endswith(": $0.00. The cap is $7.50.\n")
    await home.json("cost", "remove-price", "carrier/inbound")
    assert (await home.json("cost", "cap", "off"))["cap"] is None
