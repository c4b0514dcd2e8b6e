"""Running ONNX models."""

from pathlib import Path

import onnxruntime

onnxruntime.disable_telemetry_events()  # For a program that imported it before Earmark.


def session(model: Path) -> onnxruntime.InferenceSession:
    """A model that runs on the calling thread. Threads may share it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # Input lengths vary, and each length would keep its own plan.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
