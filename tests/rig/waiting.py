import asyncio
import inspect


async def eventually(condition, seconds=90):
    """The condition's first true value. The time is a bound on a failing test, not a measure of speed."""
    async with asyncio.timeout(seconds):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.05)
