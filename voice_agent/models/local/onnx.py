"""ONNX sessions that suit a server which shares its cores."""

from pathlib import Path
from typing import Any

import onnxruntime


def open_session(path: Path, threads: int) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    # Spinning threads would take a core from the next stage of the same turn.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Inputs differ in length, and the arena would keep the memory of the longest for ever.
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
