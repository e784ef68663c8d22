import asyncio

import pytest

from knowledge import notices, reference_documents
from knowledge.erasures import log
from knowledge.files.passages import Contents, Passage
from knowledge.reference_documents import Origin
from policy.channels import Audience
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.document_files import drawn, serving
from tests.rig.internet import PRIVATE
from tests.rig.waiting import eventually
from tests.services.household import value
from voice_agent.ingestion import sources
from voice_agent.services import reference_documents as service
from voice_agent.services.backups.restore import restore
from voice_agent.services.reference_documents import Uploaded

pytestmark = pytest.mark.slow
FOOTER = "<footer>1 Mill Lane</footer>"


def contents(*texts):
    return Contents(title="Notes", format="text", passages=[Passage(text=text) for text in texts])


async def add(work, source, **chosen):
    return await service.add(work.database, work.settings, work.agent, source, **chosen)


async def stored(work):
    async with work.scope() as scope:
        [document] = await reference_documents.of_agent(scope, work.agent.id)
        return document, await reference_documents.passages(scope, document.id)


async def make_due(work):
    async with work.scope() as scope:
        await scope.connection.execute("UPDATE reference_documents SET refresh_at = now()")


async def test_the_same_source_again_keeps_its_audience_and_the_rows_that_have_not_changed(work):
    await add(work, Uploaded("a.csv", b"Cut,25\nShave,12\n"), audience=Audience.ANYONE, title="Prices")
    first, (_, shave) = await stored(work)
    await add(work, Uploaded("a.csv", b"Shave,12\nCut,27\n"))
    second, passages = await stored(work)
    assert (second.id, second.audience, second.title) == (first.id, Audience.ANYONE, "Prices")
    assert [one.text for one in passages] == ["Shave: 12", "Cut: 27"]
    assert passages[0].id == shave.id


async def test_two_versions_stored_at_once_do_not_mix(work):
    async def put(*texts):
        async with work.scope() as scope:
            await reference_documents.put(scope, work.agent.id, Origin.UPLOAD, "a", contents(*texts))

    await asyncio.gather(put("one", "two"), put("three", "four"))
    assert [one.text for one in (await stored(work))[1]] in (["one", "two"], ["three", "four"])


async def test_a_version_past_the_accounts_limit_leaves_the_old_one_whole(work):
    work.settings = work.settings.model_copy(update={"document_passages": 2})
    await add(work, Uploaded("a.csv", b"Cut,25\n"))
    before = await stored(work)
    with pytest.raises(RefusedError, match="limit is 2"):
        await add(work, Uploaded("a.csv", b"Cut,1\nShave,2\nPerm,3\n"))
    assert await stored(work) == before


async def test_a_site_is_read_within_its_host_its_robots_txt_and_its_limit(work, internet):
    async with serving({"/": "<p>Theirs."}) as (other, asked_of_other):
        links = (
            "/prices.pdf",
            "about#team",
            "/staff",
            "/gone",
            "/away",
            "/round",
            "/logo.png",
            other,
            "/last",
        )
        pages = {
            "/": f"<h1>Salon</h1><p>Welcome.</p><nav>{''.join(f'<a href={to}>x</a>' for to in links)}</nav>{FOOTER}",
            "/robots.txt": b"User-agent: *\nDisallow: /staff",
            "/about": f"<h1>About</h1><p>Since 1990.</p><a href='/'></a>{FOOTER}",
            "/prices.pdf": drawn((70, 700, "Cut"), (300, 700, "£25")),
            "/away": f"> {other}",
            "/round": "> /staff",
        }
        async with serving(pages) as (url, asked):
            await add(work, url, page_limit=6)
    document, passages = await stored(work)
    assert [(one.place.removeprefix(url), one.text) for one in passages] == [
        ("/", "Welcome."),
        ("/", "1 Mill Lane"),
        ("/prices.pdf, page 1", "Cut: £25"),
        ("/about", "Since 1990."),
    ]
    assert asked == ["/", "/robots.txt", "/prices.pdf", "/about", "/gone", "/away", "/round"]
    assert asked_of_other == []
    assert all(said in str(document.warnings) for said in ("robots.txt", "more than the 6 pages", "404"))


async def test_a_private_address_is_fetched_only_if_the_operator_has_allowed_that_very_host(work, internet):
    async with (
        serving({"/": "<p>Inner."}, PRIVATE) as (inner, asked),
        serving({"/": f"> {inner}"}) as (outer, _),
    ):
        for url, allowed in (
            (inner, False),
            (inner.replace(PRIVATE, "private.test"), False),
            (outer, False),
            (outer, True),
        ):
            with pytest.raises(RefusedError, match=r"loopback address.*--allow-private"):
                await add(work, url, allow_private=allowed)
        assert asked == []
        document = await add(work, inner, allow_private=True)
        assert (await sources.refresh(work.database, work.settings, document)).passages == 1


async def test_a_page_past_the_size_limit_or_with_a_password_in_its_url_is_refused(work, internet):
    work.settings = work.settings.model_copy(update={"document_bytes": 100})
    async with serving({"/": "word " * 50}) as (url, _):
        with pytest.raises(InvalidInputError, match="larger than the limit"):
            await add(work, url)
        with pytest.raises(InvalidInputError, match="holds a password"):
            await add(work, url.replace("//", "//me:secret@"))


async def test_a_failed_refresh_keeps_the_old_text_and_tells_the_owner_until_the_runner_succeeds(
    work, internet
):
    pages = {"/": "<p>Welcome. <a href=/prices>Prices</a>", "/prices": "<p>Cut £25"}
    async with serving(pages) as (url, asked):
        await add(work, url, page_limit=5)
        _, before = await stored(work)
        asked.clear()
        await sources.refresh_due(work.database, work.settings)
        assert asked == []

        pages["/prices"] = 503
        await make_due(work)
        await sources.refresh_due(work.database, work.settings)
        document, passages = await stored(work)
        assert (passages, document.problem) == (before, f"{url}/prices answers with 503.")
        async with work.scope() as scope:
            assert ["keeps its old text" in one.text for one in await notices.recent(scope)] == [True]
        with pytest.raises(UnavailableError):
            await sources.refresh(work.database, work.settings, document)

        async def mended():
            return (await stored(work))[0].problem is None

        pages["/prices"] = "<p>Cut £27"
        await make_due(work)
        async with work.runner():
            await eventually(mended)
    assert (await stored(work))[1][-1].text == "Cut £27"
    async with work.scope() as scope:
        assert await notices.recent(scope) == []


async def test_a_restore_brings_documents_back_with_the_narrower_audience(household, elsewhere):
    async with household.scope() as scope:
        _, narrowed, removed = [
            await reference_documents.put(
                scope, household.agent.id, Origin.UPLOAD, name, contents(name), audience=Audience.ANYONE
            )
            for name in ("kept", "narrowed", "removed")
        ]
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await reference_documents.edit(scope, narrowed, audience=Audience.OWNER)
        await reference_documents.remove(scope, removed)
    await restore(
        elsewhere.settings,
        path,
        erasure_logs=[await log.copy(household.database, household.settings.home.erasures)],
    )
    assert await value(
        elsewhere.database,
        "SELECT array_agg(text || ' ' || audience ORDER BY text) FROM document_passages"
        " JOIN reference_documents AS d ON d.id = document_id WHERE title = 'Notes'",
    ) == ["kept anyone", "narrowed owner", "removed anyone"]
