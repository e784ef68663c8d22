import numpy as np
import pytest

from voice_agent.models.local.catalog import DEFAULTS

MODEL = DEFAULTS["embeddings"]


async def test_unit_vectors_put_a_question_nearest_to_its_answer(client):
    texts = ["Who looks after my teeth?", "My dentist is Dr Patel.", "The car is blue. " * 500, ""]
    vectors = np.array(
        [each.embedding for each in (await client.embeddings.create(model=MODEL, input=texts)).data]
    )
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * 4, abs=1e-5)
    assert np.argmax(vectors[1:] @ vectors[0]) == 0


async def test_a_vector_does_not_depend_on_its_encoding_or_its_neighbours(client):
    alone = await client.embeddings.create(model=MODEL, input="Tea.", encoding_format="float")
    together = await client.embeddings.create(model=MODEL, input=["Something much longer than that.", "Tea."])
    assert alone.data[0].embedding == pytest.approx(together.data[1].embedding, abs=1e-6)
