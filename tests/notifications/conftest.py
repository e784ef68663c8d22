import socket

import pytest

from tests.rig.notifications import Office, chat_services, mail_server


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    """Apprise knows the real services' hosts, and no mistake in a test may lead there."""
    look_up = socket.getaddrinfo

    def on_loopback(host, *rest, **more):
        if not str(host).startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "The tests are offline")
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
async def office(database, home, agent):
    office = Office(database, home.settings, agent)
    await office.add_line()
    return office


@pytest.fixture
async def mail():
    async with mail_server() as server:
        yield server


@pytest.fixture
async def chats(monkeypatch):
    async with chat_services(monkeypatch) as services:
        yield services
