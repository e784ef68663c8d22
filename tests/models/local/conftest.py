import openai
import pytest


@pytest.fixture
async def client(local_models):
    async with openai.AsyncOpenAI(
        base_url=local_models.url, api_key=local_models.token, max_retries=0
    ) as client:
        yield client
