"""ONNX Runtime sessions."""

from pathlib import Path

import onnxruntime

# Its Windows builds also trace usage in a way that ORT_DISABLE_TELEMETRY does not stop.
onnxruntime.disable_telemetry_events()


def open_session(graph: Path, threads: int | None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    # Idle threads that spin starve whatever runs between two inferences.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
