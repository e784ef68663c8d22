import json

import numpy as np
import pytest

from voice_agent.models.local.bert import Bert

WIDTH, HEADS = 4, 2


def write_model(folder, weights):
    index, data = {}, b""
    for name, values in weights.items():
        stored = np.asarray(values, "<f4")
        index[name] = {
            "dtype": "F32",
            "shape": stored.shape,
            "data_offsets": [len(data), len(data) + stored.nbytes],
        }
        data += stored.tobytes()
    head = json.dumps(index).encode()
    (folder / "model.safetensors").write_bytes(len(head).to_bytes(8, "little") + head + data)
    config = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps(config))


def test_without_positions_a_tokens_state_depends_on_the_other_tokens_and_not_on_their_order(tmp_path):
    draw, layer = np.random.default_rng(0).normal, "encoder.layer.0"
    weights = {
        "embeddings.word_embeddings.weight": draw(size=(5, WIDTH)),
        "embeddings.position_embeddings.weight": np.zeros((8, WIDTH)),
        "embeddings.token_type_embeddings.weight": draw(size=(2, WIDTH)),
    }
    for part in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{part}.LayerNorm.weight": np.ones(WIDTH), f"{part}.LayerNorm.bias": np.zeros(WIDTH)}
    attention = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
    for part in (*attention, "intermediate.dense", "output.dense"):
        weights |= {
            f"{layer}.{part}.weight": draw(size=(WIDTH, WIDTH)),
            f"{layer}.{part}.bias": draw(size=WIDTH),
        }
    write_model(tmp_path, weights)

    first, reordered, other = (
        Bert(tmp_path).states(np.array(ids)) for ids in ([0, 1, 2], [2, 1, 0], [0, 3, 4])
    )

    assert first == pytest.approx(reordered[::-1], abs=1e-5)
    assert first[0] != pytest.approx(other[0], abs=1e-2)
    assert first.std(axis=1) == pytest.approx([1, 1, 1], abs=1e-4)
