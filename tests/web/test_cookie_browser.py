"""A browser sends a host's cookies to each of its ports."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.rig.browsers import downloaded

pytestmark = pytest.mark.slow


async def test_the_cookie_that_another_port_is_sent_signs_nobody_in(console):
    sent = []

    async def note(request):
        sent.append(request.headers["Cookie"])
        return web.Response(text="Another program.")

    other = web.Application()
    other.router.add_get("/api/anything", note)
    async with console.page("/calls/contacts") as page, TestServer(other, host="127.0.0.1") as server:
        assert b"name" in (await downloaded(page.get_by_label("Export as CSV"))).lower()
        await page.goto(str(server.make_url("/api/anything")))
        [cookie] = sent

        answers = [
            await console.send("GET", "/api/me", headers={"Cookie": one} | key)
            for one in (cookie, cookie.rstrip("."))
            for key in ({}, {"Voice-Agent-Browser": "0" * 32})
        ]

    assert [answer.status for answer in answers] == [401] * 4
