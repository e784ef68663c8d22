import psutil

from voice_agent.runtime import spare_memory


async def test_memory_that_was_freed_between_pieces_in_use_goes_back_to_the_system():
    pieces = [bytes([number % 256]) * 50_000 for number in range(2000)]
    in_use = pieces[::20]
    del pieces
    before = psutil.Process().memory_info().rss

    await spare_memory.give_back()

    assert before - psutil.Process().memory_info().rss > 60 * 2**20
    assert in_use[1] == bytes([20]) * 50_000
