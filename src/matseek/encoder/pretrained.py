"""Fetch DINOv2-S once, and keep its int8 graph in the user's cache."""

import hashlib
import os
import tempfile
from pathlib import Path

from matseek.encoder.trunk_spec import GRAPH_VERSION, REPOSITORY, WEIGHTS_FILE, WEIGHTS_SHA256
from matseek.errors import MatseekError
from matseek.folders import cache_folder


def prepared_trunk(local_weights: Path | None = None) -> Path:
    """The trunk's graph, built on first use from `local_weights` or else from the hub."""
    cache = cache_folder()
    graph = cache / f"trunk-{WEIGHTS_SHA256[:12]}-v{GRAPH_VERSION}.onnx"
    if graph.exists():
        return graph

    from matseek.encoder.trunk_graph import build_trunk

    built = build_trunk(pretrained_weights(local_weights))
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            partial = Path(scratch, graph.name)
            with partial.open("wb") as file:
                file.write(built)
                os.fsync(file.fileno())
            partial.replace(graph)
    except OSError as error:
        if graph.exists():  # another process was first, and Windows lets no open file be replaced
            return graph
        raise MatseekError(
            f"Cannot store the model in {cache}: {error.strerror}. Set MATSEEK_CACHE to a writable folder."
        ) from error
    return graph


def pretrained_weights(local_weights: Path | None = None) -> Path:
    """DINOv2-S's published weights, checked by hash."""
    weights = local_weights or _download()
    with weights.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != WEIGHTS_SHA256:
            raise MatseekError(f"{weights} is damaged, or is not the {WEIGHTS_FILE} of {REPOSITORY}.")
    return weights


def _download() -> Path:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # or each retry is announced before our one message
    os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")  # on Windows; one file needs no links
    import huggingface_hub as hub
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case a program imported it before matseek
    try:
        if isinstance(cached := hub.try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE), str):
            return Path(cached)
        # Asked once. With no network, the download itself would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, WEIGHTS_FILE))
        return Path(hub.hf_hub_download(REPOSITORY, WEIGHTS_FILE))
    except PermissionError as error:
        raise MatseekError(
            f"Cannot store the model in {constants.HF_HUB_CACHE}: {error.strerror}. "
            "Set HF_HOME to a writable folder."
        ) from error
    except Exception as error:  # the hub's client passes on its transport's errors, which share no base
        raise MatseekError(
            f"The first use needs {REPOSITORY} (88 MB) from huggingface.co, and the download failed "
            f"({type(error).__name__}). Connect to the internet once, or put that model's {WEIGHTS_FILE} "
            "in a folder and name the folder with --model."
        ) from error
