"""Scripts for a Python that has bpy. They import each other, and nothing of matseek."""

from pathlib import Path

WORKER_SCRIPT, ROOMS_SCRIPT = (Path(__file__).with_name(f"cycles_{job}.py") for job in ("worker", "rooms"))
