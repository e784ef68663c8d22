import ssl
from datetime import UTC, datetime, timedelta

import aiohttp
import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from knowledge.lines import Credentials
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from telephony.line_settings import with_webhook
from tests.rig.internet import PRIVATE, PUBLIC, listening
from voice_agent.runtime import public_clients, public_urls, webhooks

pytestmark = pytest.mark.usefixtures("internet")
FAILED = (httpx2.ConnectError, aiohttp.ClientConnectorError)


async def with_httpx(url, trusted=None):
    transport = public_clients.Transport(trusted or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    async with httpx2.AsyncClient(transport=transport, follow_redirects=True) as http:
        await http.get(url)


async def with_aiohttp(url, trusted=None):
    async with aiohttp.ClientSession(connector=public_clients.connector(ssl=trusted or True)) as http:
        await http.get(url)


@pytest.fixture(params=[with_httpx, with_aiohttp])
def get(request):
    return request.param


async def assert_refused(request):
    with pytest.raises(FAILED) as failure:
        await request
    assert "loopback" in str(public_clients.refusal_behind(failure.value))


@pytest.mark.parametrize("host", ["private.test", "both.test", PRIVATE, "[::1]", "0x7f.2", "2130706434"])
async def test_a_host_that_is_not_public_is_refused_early_with_the_way_out(host):
    with pytest.raises(RefusedError, match="operator can add it at the command line"):
        await public_urls.check(f"https://public.test@{host}:8/path")
    with pytest.raises(RefusedError, match="command line"):
        await public_urls.check_host(f"{host}:5060")


@pytest.mark.parametrize(
    "url", ["", "file:///notes", "ws://public.test", "http://", "http://[", "http://a:b"]
)
async def test_what_is_no_http_url_is_invalid(url):
    with pytest.raises(InvalidInputError, match="command line"):
        await public_urls.check(url)


async def test_a_public_name_and_one_that_does_not_resolve_yet_are_let_through():
    for host in ("public.test", "unknown.test"):
        await public_urls.check(f"https://{host}/v1")
        await public_urls.check_host(host)
        await public_urls.check_host(f"sip:{host}:5060")


async def test_a_name_is_looked_up_once_and_the_connection_goes_to_that_address(get, internet):
    async with listening(PUBLIC) as (port, requests):
        await get(f"http://public.test:{port}/")

    assert (internet.looked_up, requests[0].host) == (["public.test"], f"public.test:{port}")


async def test_the_next_address_is_tried_when_one_does_not_answer(get, internet):
    internet.public.add(PRIVATE)
    async with listening(PRIVATE) as (port, requests):
        await get(f"http://both.test:{port}/")

    assert requests


async def test_a_name_that_turns_private_after_the_early_check_is_not_connected_to(get, internet):
    async with listening(PRIVATE) as (port, requests):
        await public_urls.check(url := f"http://public.test:{port}/")
        internet.names["public.test"] = [PRIVATE]
        await assert_refused(get(url))

    assert not requests


@pytest.mark.parametrize("host", ["private.test", "both.test", PRIVATE, f"[::ffff:{PRIVATE}]"])
async def test_a_redirect_to_a_private_address_is_not_followed(get, host):
    async with listening(PUBLIC) as (port, outside), listening(PRIVATE) as (inner, inside):
        await assert_refused(get(f"http://public.test:{port}/?to=http://{host}:{inner}/"))

    assert (len(outside), inside) == (1, [])


async def test_a_proxy_in_the_environment_is_not_used(get, monkeypatch):
    async with listening(PUBLIC) as (proxy, proxied), listening(PRIVATE) as (port, inside):
        monkeypatch.setenv("http_proxy", f"http://{PUBLIC}:{proxy}")
        await assert_refused(get(url := f"http://private.test:{port}/"))
        with pytest.raises(UnavailableError, match="loopback"):
            await webhooks.post(url, [b"key"], "id", b"{}", public_only=True)

    assert proxied == inside == []


async def test_the_certificate_is_checked_against_the_name(get, internet, tmp_path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=t"),
        datetime.now(UTC),
    )
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("public.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := tmp_path / "tls.pem").write_bytes(certificate.public_bytes(pem) + private)
    (serving := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(file)
    (trusted := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)).load_verify_locations(file)
    internet.names["other.test"] = [PUBLIC]

    async with listening(PUBLIC, serving) as (port, requests):
        await get(f"https://public.test:{port}/", trusted)
        with pytest.raises(FAILED, match="mismatch"):
            await get(f"https://other.test:{port}/", trusted)

    assert len(requests) == 1


async def test_a_webhook_from_the_api_reaches_public_addresses_only():
    async with listening(PUBLIC) as (port, outside), listening(PRIVATE) as (inner, inside):
        await webhooks.post(f"http://public.test:{port}/", [b"key"], "id", b"{}", public_only=True)
        with pytest.raises(UnavailableError, match="command line"):
            await webhooks.post(f"http://{PRIVATE}:{inner}/", [b"key"], "id", b"{}", public_only=True)

    assert (len(outside), inside) == (1, [])


def test_a_webhook_that_the_operator_sets_loses_the_mark():
    marked = with_webhook(Credentials(), "https://public.test/", public_only=True)

    assert marked.webhook_public_only
    assert not with_webhook(marked, "https://public.test/").webhook_public_only
