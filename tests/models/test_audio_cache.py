import os

from voice_agent.models.audio_cache import AudioCache


def test_audio_is_kept_for_its_line_and_voice_until_it_is_a_week_old(tmp_path):
    kept = AudioCache(tmp_path / "audio", "alto")
    kept.write("Hello.", b"old")
    assert [kept.read("Hello."), kept.read("Bye.")] == [b"old", None]
    assert AudioCache(tmp_path / "audio", "bass").read("Hello.") is None

    [path] = (tmp_path / "audio").iterdir()
    os.utime(path, (0, path.stat().st_mtime - 8 * 86400))
    assert kept.read("Hello.") is None
    kept.write("Hello.", b"new")
    assert kept.read("Hello.") == b"new"


def test_a_folder_that_cannot_be_written_keeps_nothing_and_raises_nothing(tmp_path):
    (tmp_path / "file").touch()
    kept = AudioCache(tmp_path / "file" / "audio", "alto")
    kept.write("Hello.", b"sound")
    assert kept.read("Hello.") is None
