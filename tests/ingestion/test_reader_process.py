import contextlib
import zlib

import pytest

from policy.errors import InvalidInputError, RefusedError
from tests.rig.document_files import pdf, zipped
from voice_agent.ingestion.reader_process import AT_ONCE, Reader

pytestmark = pytest.mark.slow


def unpacking_to(megabytes):
    packer = zlib.compressobj()
    first, next_one = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + next_one * (megabytes - 1)


async def test_a_hostile_or_broken_file_is_refused_and_the_next_is_read():
    refusals = {
        "memory": pdf(unpacking_to(4000), filters=b"/Filter/FlateDecode"),
        "would unpack": zipped({"word/document.xml": bytes(201 * 2**20)}),
        "is damaged": b"%PDF-1.4\nnothing",
    }
    async with Reader(120) as reader:
        for says, content in refusals.items():
            with pytest.raises(InvalidInputError, match=f"^Your file .*{says}"):
                await reader.read(content, "file", "Your file")
        assert (await reader.read(b"We open at nine.", "a.txt", "a.txt")).passages[
            0
        ].text == "We open at nine."


async def test_a_file_that_takes_too_long_is_refused_and_its_process_ended():
    endless = pdf(zlib.compress(b"q Q " * 20_000_000), filters=b"/Filter/FlateDecode")
    async with Reader(1) as reader:
        with pytest.raises(InvalidInputError, match="within 1 seconds"):
            await reader.read(endless, "a.pdf", "a.pdf")
        assert reader._process is None


async def test_only_so_many_documents_are_read_at_once():
    async with contextlib.AsyncExitStack() as stack:
        for _ in range(AT_ONCE):
            await stack.enter_async_context(Reader(1))
        with pytest.raises(RefusedError, match="limit"):
            await stack.enter_async_context(Reader(1))
