"""Sentence embeddings with MiniLM."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from voice_agent.models.local.bert import Bert
from voice_agent.models.local.onnx import open_session

# What the model was published to read; the rest of a text is ignored.
_MAX_TOKENS = 256


class Embedder:
    def __init__(self, folder: Path, threads: int) -> None:
        onnx = folder / "model_quantized.onnx"
        self._model = open_session(onnx, threads) if onnx.exists() else Bert(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self.embed("Ready.")

    def embed(self, text: str) -> tuple[NDArray[np.float32], int]:
        """A unit vector, and the number of tokens read.

        One text at a time: the quantised model scales by the whole batch, so that a text's vector would
        depend on its neighbours.
        """
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        if isinstance(self._model, Bert):
            mean = self._model.states(ids[0]).mean(axis=0)
        else:
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype(np.float32), ids.size
