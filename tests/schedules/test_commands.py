import re

from tests.services.household import rows_of


async def test_preview_needs_no_database(empty_home):
    times = await empty_home.json(
        *(
            "schedule",
            "preview",
            "30 2 * * *",
            "--tz",
            "Europe/Berlin",
            "--after",
            "2027-03-27T12:00",
            "--count",
            2,
        )
    )

    assert times == ["2027-03-28T03:00:00+02:00", "2027-03-29T02:30:00+02:00"]
    assert not (empty_home.root / "postgres").exists()


async def test_a_schedule_without_a_time_is_told_options_that_work(home):
    refusal = await home.fails("schedule", "add", "Give me my briefing")
    examples = re.findall(r"(--\w+) (?:'(.+?)'|(\w+))", refusal)

    assert [option for option, *_ in examples] == ["--at", "--every", "--cron"]
    for option, quoted, bare in examples:
        assert (await home.json("schedule", "add", "Look.", option, quoted or bare))["next_at"]


async def test_s2_the_zone_is_the_owners_and_a_bad_expression_or_zone_changes_nothing(home, database, agent):
    made = await home.json(
        "schedule", "add", "[b]News[/b]", "--cron", "0 7 * * *", "--name", "News", TZ="Asia/Tokyo"
    )
    before = await rows_of(database)

    bad_cron = await home.fails("schedule", "add", "Look.", "--cron", "0 25 * * *")
    bad_zone = await home.fails("schedule", "edit", "news", "--text", "Other.", "--tz", "Europe/Berlim")
    unchanged = await rows_of(database) == before
    edited = await home.json("schedule", "edit", "news", "--tz", "UTC")

    assert (made["timing"]["zone"], made["next_at"][11:16] in ("05:00", "06:00")) == ("Europe/Berlin", True)
    assert ("bad hour" in bad_cron, "Did you mean Europe/Berlin" in bad_zone, unchanged) == (True, True, True)
    assert (edited["brief"], edited["next_at"][11:16]) == ("[b]News[/b]", "07:00")
