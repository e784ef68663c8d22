"""Each service gets callers' text as text, and a destination reaches only what it may."""

import asyncio
import contextlib
import html
import logging
from xml.etree import ElementTree

import pytest

from knowledge.destinations import Reach
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.carriers.tunnel import Tunnel
from tests.rig.fixtures import new_agent
from tests.rig.internet import PRIVATE, PUBLIC, listening
from tests.rig.notifications import PASSWORD, Office, mail_server
from voice_agent.notifications import transport
from voice_agent.notifications.connections import require_reach
from voice_agent.notifications.forms import AppriseUrl, Email, Ntfy, Slack, Telegram
from voice_agent.notifications.plugins import target_of

MARKUP = (
    "Hi\r\nBcc: x@example.com\n.\n<!channel> <@U1> <https://example.com|bank> </pre><b>x</b> *y* &amp; /start"
)
SLACK = Slack(webhook="https://hooks.slack.com/services/T0001/B0001/secretsecret")
TELEGRAM = Telegram(token="123456:secret-secret", chat="-1001234")


async def test_callers_text_stays_text_in_every_service_and_reaches_no_log(office, mail, chats, caplog):
    caplog.set_level(logging.DEBUG)
    for form in (mail.form, Ntfy(topic="secret-topic", server=chats.url, token="tk_secret"), TELEGRAM, SLACK):
        assert "secret" not in (await office.add(form)).model_dump_json()
    await office.called(MARKUP)

    assert await office.send() == ["sent"] * 4

    [sent] = mail.mails
    assert (sent.get_content_type(), sent["Bcc"], mail.recipients) == (
        "text/plain",
        None,
        ["owner@example.com"],
    )
    assert sent.get_content().splitlines()[:4] == MARKUP.splitlines()
    (_, headers, ntfy), (_, _, telegram), (_, _, slack) = sorted(chats.posts, key=lambda post: post[0])
    assert ntfy["message"].startswith(MARKUP)
    assert (headers["Authorization"], "X-Markdown" in headers, "X-Icon" in headers) == (
        "Bearer tk_secret",
        False,
        False,
    )
    quoted = ElementTree.fromstring(f"<p>{telegram['text']}</p>").find("pre")
    assert (quoted.text.startswith(MARKUP.replace("\r", "")), list(quoted)) == (True, [])
    _, block = slack["attachments"][0]["blocks"]
    assert (block["text"]["type"], "<" in block["text"]["text"]) == ("plain_text", False)
    assert html.unescape(block["text"]["text"]).startswith(MARKUP)
    assert [one for one in caplog.records if one.name.startswith("apprise")] == []


async def test_a_long_message_goes_as_one_that_fits(office, chats):
    for form in (Ntfy(topic="topic", server=chats.url), TELEGRAM, SLACK):
        await office.add(form)
    await office.called("Grüße & <mehr>. " * 600)

    assert (await office.send(), len(chats.posts)) == (["sent"] * 3, 3)


async def test_a_password_goes_only_over_tls_with_a_certificate_that_is_trusted(
    office, mail, tmp_path, monkeypatch
):
    async def tested(server, password=PASSWORD):
        return await office.test(
            await office.add(server.form.model_copy(update={"password": password, "tls": True}))
        )

    with pytest.raises(UnavailableError, match="offers no TLS"):
        await tested(mail)
    async with mail_server(certificate=(certificate := Tunnel(tmp_path).certificate)) as secure:
        with pytest.raises(UnavailableError, match="certificate cannot be verified"):
            await tested(secure)
        assert (mail.logins, secure.logins) == ([], [])
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(UnavailableError, match="does not accept the user and password"):
            await tested(secure, "wrong")
        await tested(secure)

    assert (set(secure.logins), len(secure.mails)) == ({("owner@example.com", True)}, 1)


@pytest.mark.parametrize(
    "form",
    [
        *(
            AppriseUrl(url=url)
            for url in (
                *(
                    "dbus://",
                    "syslog://",
                    "json://example.com",
                    "example.com",
                    "mailto://me:secret@example.com",
                ),
                "mailtos://me:secret@example.com?mode=insecure",
                "mailtos://me:secret@example.com?verify=no",
                "mailtos://me:secret@example.com?pgppub=key.asc",
                "mailtos://me:secret@example.com?+Bcc=x@example.com",
                "ntfy://me:secret@example.com/topic",
                "ntfys://example.com/topic?redirect=yes",
                "ntfys://example.com/topic?attach=https://example.com/a",
                "tgram://123456:secret/1234?TEMPLATE=a.json",
                "slack://T1/B1/secret?to=a&template=a.json",
            )
        ),
        Email(to="me@example.com", server="example.com:25", password="secret", tls=False),
        Ntfy(topic="topic", server="http://example.com", token="secret"),
    ],
)
async def test_other_services_templates_and_passwords_in_the_clear_are_refused(office, form):
    with pytest.raises(RefusedError) as refusal:
        target_of(form, office.settings)

    assert "secret" not in str(refusal.value)


async def test_a_form_that_is_wrong_gets_its_remedy_and_a_right_one_needs_no_more(office):
    for form, remedy in (
        (Email(to="me"), "you@example.com"),
        (Email(to="me@example.com\nBcc: x@example.com", server="example.com"), "you@example.com"),
        (Email(to="me@example.com", password="x"), "needs a mail server"),
        (Email(to="me@example.com", server="example.com:port"), "smtp.example.com:587"),
        (Ntfy(topic="two words!"), "A topic has"),
        (Telegram(token="123456:abc", chat=""), "chat's id"),
        (Telegram(token="abc", chat="12"), "BotFather"),
        (Slack(webhook=f"{SLACK.webhook}?template=a.json"), "incoming webhook"),
        (AppriseUrl(url="tgram://123456:abc"), "chat's id"),
        (AppriseUrl(url="ntfys://example.com/one/two"), "one recipient"),
    ):
        with pytest.raises(InvalidInputError, match=remedy):
            target_of(form, office.settings)

    gmail = target_of(Email(to="someone@gmail.com", password="x"), office.settings)
    assert (gmail.host, gmail.plugin.port, gmail.plugin.secure_mode) == ("smtp.gmail.com", 587, "starttls")
    for url in (
        "ntfy://topic",
        "slack://xoxb-1-2-abc/#front-desk",
        "mailtos://me:x@example.com?to=you@example.com",
    ):
        assert not target_of(AppriseUrl(url=url), office.settings).loopback_only


async def test_through_the_api_an_address_must_be_public_when_added_and_when_connected_to(
    office, mail, internet
):
    tenant = Office(office.database, office.settings, await new_agent(office.database))
    async with mail_server(PRIVATE) as inner:
        with pytest.raises(RefusedError, match="loopback"):
            await tenant.add(Email(to="a@example.com", server=f"{PRIVATE}:{inner.port}"), operator=False)
    async with listening(PUBLIC) as (port, requests):
        added = [
            await office.add(form, operator=False)
            for form in (mail.form, Ntfy(topic="t", server=f"http://{PUBLIC}:{port}"))
        ]
        for one in added:
            await office.test(one)
        internet.public.clear()
        for one in added:
            with pytest.raises(UnavailableError, match="only public ones"):
                await office.test(one)

    assert (len(mail.mails), len(requests)) == (1, 1)


async def test_only_the_operators_own_account_may_reach_a_home_network(office, mail):
    tenant = Office(office.database, office.settings, await new_agent(office.database))
    form = Email(to="a@example.com", server="mail.example.com")

    assert [(await one.add(form, operator=False)).reach for one in (office, tenant)] == [
        "home_network",
        "public",
    ]
    require_reach(Reach.HOME_NETWORK, "nas", "192.168.1.5")
    for reach, address in ((Reach.PUBLIC, "192.168.1.5"), (Reach.HOME_NETWORK, "127.0.0.1")):
        with pytest.raises(RefusedError):
            require_reach(reach, "nas", address)


async def test_no_redirect_is_followed_and_no_password_of_the_machine_is_sent(
    office, chats, tmp_path, monkeypatch
):
    (tmp_path / "netrc").write_text("default login operator password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    await office.test(added := await office.add(Ntfy(topic="topic", server=chats.url)))
    async with listening(PUBLIC) as (port, requests):
        chats.redirect_to = f"http://{PUBLIC}:{port}/"
        with pytest.raises(UnavailableError, match="redirect is not followed"):
            await office.test(added)

    assert (requests, "Authorization" in chats.posts[0][1]) == ([], False)


async def test_a_server_that_never_finishes_is_hung_up_on(office, monkeypatch):
    monkeypatch.setattr(transport, "SECONDS", 1)
    hung_up = asyncio.Event()

    async def greet_for_ever(_, writer):
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while True:
                writer.write(b"220-wait\r\n")
                await writer.drain()
                await asyncio.sleep(0.05)
        hung_up.set()

    with contextlib.closing(await asyncio.start_server(greet_for_ever, "127.0.0.1", 0)) as server:
        added = await office.add(
            Email(to="a@example.com", server=f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
        )
        with pytest.raises(UnavailableError, match="did not answer in time"):
            await office.test(added)
        await asyncio.wait_for(hung_up.wait(), 60)
