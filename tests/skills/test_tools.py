import pytest

from knowledge import notices, skills
from knowledge.skills import Reach, Rule
from policy.channels import Audience, Channel
from policy.errors import NotFoundError
from tests.rig.fixtures import new_agent
from tests.rig.tools import Tools, called


async def test_a_skill_loads_with_its_files_until_it_is_excluded_and_grants_nothing(
    shelf, tools, tmp_path, write
):
    path = write(tmp_path / "bins", "Bin days.\nallowed-tools: archive_skill", "On Tuesday.")
    (path.parent / "dates.md").write_text("In May.")
    await shelf.take(path.parent)

    async with tools.gate() as gate:
        found = await called(gate, "list_skills", query="bins")
        body = await called(gate, "load_skill", name="Bins")
        file = await called(gate, "load_skill", name="bins", file="./dates.md")
        outside = await called(gate, "load_skill", name="reading-aloud", file="../writing-skills/SKILL.md")
        archived = await called(gate, "archive_skill", name="bins")
        await shelf.rule(Rule.EXCLUDE, "bins")
        excluded = await called(gate, "load_skill", name="bins")

    assert found.result == "bins: Bin days."
    assert "On Tuesday." in body.result
    assert "dates.md" in body.result
    assert file.result.endswith("In May.")
    assert "has no file" in outside.result
    assert archived.status == "denied"
    assert "has no skill" in excluded.result


async def test_a_long_skill_comes_in_parts_and_none_of_it_is_cut(shelf, tools):
    await shelf.add("long", body="日" * 600)

    async with tools.gate(tool_result_bytes=1000) as gate:
        parts = [(await called(gate, "load_skill", name="long", part=n)).result for n in (1, 2, 3, 4)]

    assert "".join(parts).count("日") == 600
    assert "part 1 of 3" in parts[0]
    assert "no part 4" in parts[3]


async def test_a_granted_agent_archives_the_owners_skill_with_a_notice_and_no_developer_skill(shelf, tools):
    await shelf.add("bins")
    await tools.allow("archive_skill")

    async with tools.gate() as gate:
        await called(gate, "archive_skill", name="bins")
        shipped = await called(gate, "archive_skill", name="writing-skills")
    async with shelf.scope() as scope:
        [notice] = await notices.recent(scope)

    assert (await shelf.find("bins")).status == "archived"
    assert "skill restore bins" in notice.text
    assert "developer skill" in shipped.result


async def test_a_caller_learns_nothing_of_the_owners_skills(shelf, tools):
    await shelf.add("hours", audience=Audience.ANYONE)
    await shelf.add("alarm-code")

    async with tools.gate(Channel.PHONE) as gate:
        listed = await called(gate, "list_skills")
        public = await called(gate, "load_skill", name="hours")
        refused = [
            await called(gate, "load_skill", name=n) for n in ("alarm-code", "alarm-cod", "writing-skills")
        ]

    assert listed.result == "hours: About hours."
    assert "Steps of hours." in public.result
    assert all("has no skill" in call.result and "Did you mean" not in call.result for call in refused)


async def test_nothing_crosses_between_two_accounts_or_two_agents(shelf, database, tmp_path, write):
    colleague, stranger = await shelf.colleague(), shelf.of(await new_agent(database))
    private = await shelf.add("private", scope=Reach.AGENT)
    await shelf.add("common", body="Ours.")
    await stranger.add("common", body="Theirs.")

    for other, common in ((colleague, "Ours."), (stranger, "Theirs.")):
        tools = Tools(database, other.settings, other.agent)
        await tools.allow("archive_skill")
        async with tools.gate() as gate:
            assert (await called(gate, "list_skills")).result == "common: About common."
            assert (await called(gate, "load_skill", name="common")).result.endswith(common)
            for tool in ("load_skill", "archive_skill"):
                assert "has no skill" in (await called(gate, tool, name="private")).result
        assert await other.listed() == ["common"]
        with pytest.raises(NotFoundError):
            await other.change("private", body="Planted.")
    [refused] = await colleague.take(write(tmp_path / "private"), replace=True)
    async with stranger.scope() as scope:
        await skills.delete(scope, private)
        assert [skill.body for skill in await skills.every(scope)] == ["Theirs."]
        assert await skills.headings(scope, shelf.agent) == await skills.headings(scope, stranger.agent)

    assert refused.result == "failed"
    assert await shelf.find("private") == private


async def test_a_skill_is_found_by_another_form_of_a_word_and_without_its_accents(
    shelf, tools, tmp_path, write
):
    await shelf.take(write(tmp_path / "tienda", "Devolución de artículos.", "En 30 días.").parent)

    async with tools.gate() as gate:
        for query in ("articulo", "devolver", "devolución"):
            assert (
                await called(gate, "list_skills", query=query)
            ).result == "tienda: Devolución de artículos."
