import os
import subprocess
import sys


def test_no_library_keeps_or_sends_usage_reports(tmp_path):
    # ONNX Runtime stores a device id in the home folder as soon as its reporting starts.
    inherited = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    code = "import matseek.encoder.runtime, huggingface_hub.constants as hub\n"
    code += "print(hub.HF_HUB_DISABLE_TELEMETRY)"
    shown = subprocess.run(
        [sys.executable, "-c", code], env=inherited | homes, capture_output=True, text=True
    )
    assert shown.stdout.strip() == "True", shown.stderr
    assert list(tmp_path.rglob("*")) == []
