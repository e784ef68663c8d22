"""A small BERT in NumPy, for an embedder whose publisher's plain weights are used as they are."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voice_agent.models.local.convert.weights import Weights

_Array = NDArray[np.float32]
_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        weights = Weights(folder / "model.safetensors")
        # Four fifths of the file, of which a text needs a few rows.
        self._words = weights.mapped(_WORDS)
        self._weights = {
            name: weights[name]
            for name in weights.names()
            if name.endswith(("weight", "bias")) and name != _WORDS
        }

    def states(self, ids: NDArray[np.int64]) -> _Array:
        """The last layer's, one row for each token."""
        positions = self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        kind = self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(self._words[ids] + positions + kind, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attention(states, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            wide = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalised(states + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        return states

    def _attention(self, states: _Array, layer: str) -> _Array:
        shape = len(states), self._config["num_attention_heads"], -1
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{part}").reshape(shape).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        return np.asarray(
            (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(states.shape)
        )

    def _linear(self, states: _Array, name: str) -> _Array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, states: _Array, name: str) -> _Array:
        centred = states - states.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(
            scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )


def _gelu(x: _Array) -> _Array:
    """By the usual approximation, since NumPy has no erf."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x))))
