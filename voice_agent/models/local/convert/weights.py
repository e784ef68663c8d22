"""Read a safetensors file one tensor at a time."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Weights:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._index = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._data_start = file.tell()
        self._index.pop("__metadata__", None)

    def names(self) -> list[str]:
        return list(self._index)

    def __contains__(self, name: str) -> bool:
        return name in self._index

    def mapped(self, name: str) -> NDArray[np.float32]:
        """Of a tensor that is stored as float32. Only the rows that are used come into memory."""
        entry = self._index[name]
        start = self._data_start + entry["data_offsets"][0]
        return np.memmap(self._path, np.float32, "r", start, tuple(entry["shape"]))

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        entry = self._index[name]
        values = np.fromfile(
            self._path,
            dtype=_STORED_AS[entry["dtype"]],
            count=math.prod(entry["shape"]),
            offset=self._data_start + entry["data_offsets"][0],
        ).reshape(entry["shape"])
        if entry["dtype"] == "BF16":
            # NumPy has no bfloat16; it is the upper half of a float32.
            widened = values.astype(np.uint32)
            widened <<= 16
            return widened.view(np.float32)
        return values.astype(np.float32, copy=False)
