FRONT, BACK = "+12025550100", "+12025550101"


async def test_a_colleague_is_invited_given_lines_and_a_token_and_removed(home, agent):
    assert "console is not running" in await home.fails("member", "invite", "Dana")
    home.variables["VOICE_AGENT_CONSOLE_URL"] = "https://desk.example.com"
    await home.json("line", "add", FRONT)

    invited = await home.json("member", "invite", "Dana Ortiz")

    assert invited["url"].startswith("https://desk.example.com/sign-in?invited#va_")
    assert ([line["number"] for line in invited["member"]["lines"]], invited["remarks"]) == ([FRONT], [])
    await home.json("line", "add", BACK)
    assert BACK in await home.fails("member", "invite", "Sam")
    assert "member already" in await home.fails("member", "invite", "dana ortiz", "--role", "owner")
    await home.json("member", "set", "dana", "--add-line", "+1 202 555 0101", "--remove-line", FRONT)
    listed = (await home.run("member", "list")).out.splitlines()
    assert listed[2].split()[1:] == ["Dana", "Ortiz", "staff", "invited", BACK]
    assert (await home.json("token", "create", "Hers", "--member", "Dana"))["role"] == "staff"
    assert (await home.json("token", "create", "Display", "--line", FRONT))["member"] == "Display"
    assert "last owner" in await home.fails("member", "remove", "Owner")
    await home.json("member", "remove", "Dana")
    assert [one["name"] for one in await home.json("token", "list")] == ["Display"]
    logged = await home.json("audit", "list", "--who", "owner", "--kind", "change")
    assert logged[0]["reason"] == "remove member: Dana Ortiz, staff on 1 line, on the command line"
    assert [one["reason"].split()[0] for one in logged] == ["remove", "create", "create", "change", "invite"]


async def test_what_a_member_did_is_found_by_their_first_name_also_after_they_are_removed(home, agent):
    home.variables["VOICE_AGENT_CONSOLE_URL"] = "https://desk.example.com"
    await home.json("member", "set", "Owner", "--name", "Sam Okafor")
    await home.json("member", "invite", "Samira Haddad", "--role", "owner")
    before = await home.json("audit", "list", "--who", "Sam")
    await home.json("member", "remove", "Sam")
    await home.json("member", "invite", "Lee", "--role", "owner")

    assert {one["who"] for one in before} == {"Sam Okafor"}
    assert {one["who"] for one in await home.json("audit", "list", "--who", "sam")} == {"Sam Okafor"}
