import threading

import pytest

from knowledge import skills
from knowledge.skills import Rule, Status
from policy.channels import Audience, Channel
from policy.errors import NotFoundError
from voice_agent.skills import folders, library


async def test_exclude_beats_preload_and_allow_and_only_preloaded_bodies_are_offered(shelf):
    for name in "abcd":
        await shelf.add(name)
    await shelf.add("draft", status=Status.DRAFT)
    await shelf.rule(Rule.ALLOW, "a", "b", "draft")
    await shelf.rule(Rule.PRELOAD, "b", "c", "draft")
    await shelf.rule(Rule.EXCLUDE, "b")

    offer = await shelf.offer()

    assert [(one.slug, one.description, one.body) for one in offer.listed] == [("a", "About a.", "")]
    assert [(one.slug, one.body) for one in offer.preloaded] == [("c", "Steps of c.")]
    assert await (await shelf.colleague()).listed() == list("abcd")


async def test_rules_follow_a_new_slug_and_an_allow_list_outlives_its_last_skill(shelf):
    await shelf.add("bins")
    await shelf.add("other")
    with pytest.raises(NotFoundError, match="Did you mean bins"):
        await shelf.rule(Rule.ALLOW, "bin")
    await shelf.rule(Rule.ALLOW, "Bins")

    renamed = await shelf.change("bins", slug="Bin day")
    assert await shelf.listed() == ["bin-day"]

    async with shelf.scope() as scope:
        await skills.delete(scope, renamed)
    assert await shelf.listed() == []


async def test_callers_get_only_their_audiences_skills_and_none_from_folders(shelf, write):
    write(shelf.settings.home.root / "skills/folder")
    for audience in Audience:
        await shelf.add(audience.value, audience=audience)
    await shelf.rule(Rule.PRELOAD, "owner")

    assert await shelf.listed(Channel.PHONE) == ["anyone"]
    assert await shelf.listed(Channel.PHONE_VERIFIED) == ["anyone", "verified"]
    assert await shelf.listed() == ["anyone", "folder", "verified"]
    assert (await shelf.offer(Channel.PHONE_VERIFIED)).preloaded == []


async def test_later_folders_win_packages_beat_the_shipped_and_the_account_beats_all(
    shelf, write, tmp_path, monkeypatch, request
):
    async def winner(skill_dirs):
        shelf.settings = shelf.settings.model_copy(update={"skill_dirs": skill_dirs})
        [only] = [one for one in (await shelf.offer()).listed if one.slug == "writing-skills"]
        return only.description

    write(tmp_path / "site/more_skills/writing-skills", "A package's.")
    (info := tmp_path / "site/more-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: more\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[voice_agent.skills]\nmore = more_skills\nlost = not_there.x\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    folders._of_packages.cache_clear()
    request.addfinalizer(folders._of_packages.cache_clear)
    write(shelf.settings.home.root / "skills/writing-skills", "The home's.", name="Another name")

    assert await winner("__builtin__,skills") == "The home's."
    assert await winner("skills, __builtin__") == "A package's."
    assert [one.slug for one in (await shelf.library()).broken] == ["lost"]
    await shelf.add("writing-skills", description="Mine.")
    assert await winner("__builtin__,skills") == "Mine."
    await shelf.change("writing-skills", status=Status.ARCHIVED)
    assert await winner("skills") == "The home's."
    assert await shelf.listed() == ["writing-skills"]


async def test_k4_what_is_broken_in_a_folder_is_named_and_costs_no_other_skill(shelf, write):
    root = shelf.settings.home.root / "skills"
    write(root / "good")
    write(root / "bad").write_text("---\nname: bad\n")
    (root / "hollow").mkdir()
    (root / "loose.md").write_text("---\ndescription: Loose.\n---\nSteps.")
    (root / "good/loop").symlink_to(root)
    shelf.settings = shelf.settings.model_copy(update={"skill_dirs": "typo,skills"})

    assert await shelf.listed() == ["good", "loose"]
    assert [one.problem.split()[0] for one in (await shelf.library()).broken] == [
        f"{root}/bad/SKILL.md:1:",
        f"{root}/hollow",
        f"{root.parent}/typo",
    ]


async def test_a_join_does_not_wait_for_a_folder_that_hangs(shelf, monkeypatch):
    def hanging(_):
        released.wait()
        yield from ()

    released = threading.Event()
    monkeypatch.setattr(folders, "scan", hanging)
    monkeypatch.setattr(library, "JOIN_SECONDS", 0.01)
    await shelf.add("a")

    try:
        assert await shelf.listed() == ["a"]
    finally:
        released.set()
