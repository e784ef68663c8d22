import json
import uuid
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from knowledge import destinations, notices, notifications
from policy.errors import InvalidInputError, UnavailableError
from tests.services.test_backup import rewritten
from voice_agent.runtime.home import Home
from voice_agent.services.backups import archive, backup, daily


def aged(path, home, days, **manifest):
    at = datetime.now(UTC) - timedelta(days=days)
    name = f"voice-agent-daily-{daily.tag_of(home)}-{at:%Y%m%d-%H%M%S}.zip"
    return rewritten(path, made_at=at.isoformat(), **manifest).rename(path.with_name(name))


@pytest.fixture
async def first(household, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    return (await backup.back_up(household.database, household.settings, backup.destination(folder))).path


async def test_rotation_deletes_only_this_homes_oldest_daily_backups(household, first, tmp_path):
    home = household.settings.home
    own = [aged(first, home, days) for days in (1, 2, 3, 4)]
    damaged = aged(first, home, 7)
    damaged.write_text("cut short")
    others = [
        first,
        damaged,
        aged(first, Home(tmp_path / "restored copy"), 5),
        aged(first, home, 6, installation=str(uuid.uuid4())),
        aged(first, home, -30),
    ]

    made = await daily.make(household.settings, first.parent, keep=3)

    assert made.removed == own[2:]
    assert set(first.parent.glob("*.zip")) == {made.path, *own[:2], *others}
    assert len(list((first.parent / "erasures").iterdir())) == 1


async def test_more_backups_in_one_day_push_no_earlier_day_out(household, first):
    home = household.settings.home
    made = first.rename(first.with_name("newest.zip"))
    yesterday, earlier_today = aged(made, home, 1), aged(made, home, 0)
    earlier = archive.manifest_of(made).made_at - timedelta(microseconds=1)
    rewritten(made, made_at=earlier.isoformat()).replace(earlier_today)

    assert daily.rotate(made, home, keep=2) == [earlier_today]
    assert yesterday.exists()


async def test_a_failed_backup_deletes_nothing_and_reaches_a_usual_destination_once(
    household, first, monkeypatch
):
    old = aged(first, household.settings.home, 9)
    usual = destinations.Subscription(name="me", events=destinations.USUAL_EVENTS, lines=(), digest_at=None)
    async with household.scope() as scope:
        await destinations.add(scope, usual, "email", "a…", household.vault.seal("{}"), "public")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(archive.Writer, "add", full)
    for _ in range(2):
        with pytest.raises(InvalidInputError, match="No space left"):
            await daily.make(household.settings, first.parent, keep=1)

    assert set(first.parent.iterdir()) == {first, old}
    async with household.scope() as scope:
        [told] = [one for one in await notices.recent(scope) if one.kind == notices.BACKUP_FAILED]
        sent = [one.destination for one in await notifications.recent(scope) if one.subject == str(told.id)]
    assert "No space left" in told.text
    assert sent == ["me"]


async def test_a_folder_that_is_gone_is_not_made_again_on_the_wrong_disk(household, tmp_path):
    with pytest.raises(UnavailableError, match="Mount its disk"):
        await daily.make(household.settings, tmp_path / "unmounted", keep=1)

    assert not (tmp_path / "unmounted").exists()


async def test_a_failure_that_could_not_be_told_is_told_by_the_next_backup(household, first):
    settings = household.settings
    with pytest.raises(UnavailableError):
        await daily.make(settings.with_database("postgresql://nobody@127.0.0.1:9/none"), first.parent, keep=1)

    await daily.make(settings, first.parent, keep=1)

    assert await household.sql("SELECT count(*) FROM notices WHERE kind = 'backup_failed'") == 1
    assert daily.last_attempt(settings.home).problem is None


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ("backups", "backups"),
        ("a/b", "a/b"),
        ("backups.d/", "backups.d"),
        ("new/one.zip", "new"),
        ("one.bak", ""),
    ],
)
def test_a_missing_folder_is_made_and_not_taken_for_a_file(tmp_path, given, folder):
    assert backup.destination(f"{tmp_path}/{given}").parent == tmp_path / folder
    assert (tmp_path / folder).is_dir()


def test_backups_to_one_folder_within_a_second_each_get_a_name(tmp_path):
    for _ in range(3):
        backup.destination(tmp_path, overwrite=True).touch()

    assert len(list(tmp_path.glob("voice-agent-*.zip"))) == 3


async def test_a_backup_that_has_the_folders_name_moves_into_that_folder(first, tmp_path):
    content, misnamed = first.read_bytes(), first.rename(tmp_path / "nightly")

    assert backup.destination(misnamed, overwrite=True) == misnamed
    assert backup.destination(misnamed).parent == misnamed
    assert [path.read_bytes() for path in misnamed.iterdir()] == [content]


def test_another_file_with_the_folders_name_is_left_alone(tmp_path):
    with zipfile.ZipFile(other := tmp_path / "backups", "w") as file:
        file.writestr(archive.MANIFEST, json.dumps(["another program's"]))

    with pytest.raises(InvalidInputError, match="a file has that name"):
        backup.destination(other)
    assert other.is_file()
