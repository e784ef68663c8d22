"""From a line without hours to a booking in Radicale."""

from datetime import UTC, datetime, timedelta

from tests.rig.radicale import PASSWORD, USER, Radicale

DAY = str(datetime.now(UTC).date() + timedelta(days=3))


async def test_a_front_desk_is_set_up_and_booked_at_the_command_line(home, tmp_path):
    await home.json("line", "add", "+12025550100")
    assert "may mean 09:00-17:00" in await home.fails("hours", "set", "daily 9-5")
    await home.json("hours", "set", "daily 9am-5pm", "--tz", "UTC")
    await home.json("hours", "except", DAY, "9-11")
    await home.json("service", "add", "Check-up", "--length", "1h", "--buffer", "15", "--step", "1h")
    (password := tmp_path / "password").write_text(f"{PASSWORD}\n", encoding="utf-8")

    with Radicale(tmp_path) as radicale:
        await radicale.send("MKCALENDAR", radicale.calendar)
        await home.json(
            "calendar", "connect", radicale.url, "--username", USER, "--password-file", str(password)
        )
        made = await home.json("booking", "add", f"{DAY}T09:00", "--name", "Ann")
        assert await home.json("booking", "slots", "--from", DAY, "--days", "1") == []
        await home.json("booking", "move", made["reference"], f"{DAY} 10:00")
        [listed], [event] = await home.json("booking", "list"), await radicale.events()
        await home.json("booking", "erase", made["id"][:8], "--yes")
        assert await radicale.events() == []

    assert [listed[key] for key in ("id", "start", "end", "status")] == [
        event.uid.value,
        f"{DAY}T10:00:00Z",
        f"{DAY}T11:00:00Z",
        "confirmed",
    ]
