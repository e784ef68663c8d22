"""Files to add as documents, and a site to fetch them from."""

import contextlib
import io
import zipfile

from aiohttp import web

from voice_agent.ingestion import formats
from voice_agent.ingestion.reader_process import Request


def read(content, name, **more):
    """In this process."""
    content = content.encode() if isinstance(content, str) else content
    return formats.read(Request(name=name, size=len(content), seconds=60, **more), content)


def texts(content, name, **more):
    return [passage.text for passage in read(content, name, **more).passages]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def pdf(drawing, trailer=b"", filters=b""):
    """Of one page, with Helvetica as /F."""
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources%s>>" % font,
        b"<</Length %d%s>>\nstream\n%s\nendstream" % (len(drawing), filters, drawing),
    ]
    file, index = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return (
        file + index + b"trailer\n<</Size 5/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (trailer, len(file))
    )


def drawn(*placed):
    """A PDF with each (x, y, text), drawn in that order."""
    return pdf(
        b"".join(
            b"BT /F 11 Tf %d %d Td (%s) Tj ET\n" % (x, y, text.encode("cp1252")) for x, y, text in placed
        )
    )


@contextlib.asynccontextmanager
async def serving(pages, address="127.0.0.1"):
    """Yields its URL and the paths that were asked for. A page is HTML, bytes, a status, or `> URL` to redirect."""
    asked = []

    async def answer(request):
        asked.append(request.path)
        match pages.get(request.path, 404):
            case int(status):
                return web.Response(status=status)
            case bytes(content):
                return web.Response(body=content)
            case str(text) if text.startswith("> "):
                return web.Response(status=302, headers={"Location": text[2:]})
            case text:
                return web.Response(text=text, content_type="text/html")

    runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, address, 0).start()
    try:
        yield f"http://{address}:{runner.addresses[0][1]}", asked
    finally:
        await runner.cleanup()
