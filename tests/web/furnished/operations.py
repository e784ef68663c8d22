"""Realistic data for Operations."""


async def furnish(console):
    """Returns a value for each path parameter that it made something for, and the pages to look at."""
    return {}, ["/operations"]
