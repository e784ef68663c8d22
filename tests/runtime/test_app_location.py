from voice_agent.runtime import app_location, processes
from voice_agent.runtime.home import Home


def test_commands_find_the_app_of_their_home_only_while_it_is_served(tmp_path, monkeypatch):
    home = Home(tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    app_location.announce(home, "shop.py")
    assert app_location.served(home) == f"{tmp_path.resolve() / 'shop.py'}:app"

    monkeypatch.setattr(processes.Running, "process", lambda _: None)
    assert app_location.served(home) is None
