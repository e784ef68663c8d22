import os

from voice_agent.runtime import app_location, processes
from voice_agent.runtime.app_location import VARIABLE
from voice_agent.runtime.home import Home


def test_commands_adopt_the_app_of_their_home_only_while_it_is_served(tmp_path, monkeypatch):
    home = Home(tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(VARIABLE, "shop.py")
    app_location.announce(home)

    monkeypatch.setenv(VARIABLE, "")
    app_location.adopt(home)
    assert os.environ[VARIABLE] == f"{tmp_path.resolve() / 'shop.py'}:app"

    monkeypatch.setenv(VARIABLE, "")
    monkeypatch.setattr(processes.Running, "process", lambda _: None)
    app_location.adopt(home)
    assert os.environ[VARIABLE] == ""
