"""Pack the extension."""

import io
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

from matseek.errors import MatseekError
from matseek.export.saving import save_files

_SOURCE = Path(__file__).with_name("extension")
_MANIFEST = "blender_manifest.toml"


def build_extension(out: Path, *, overwrite: bool = False) -> Path:
    """Write the zip that Blender installs. It names this Python, so that it finds matseek unaided."""
    if out.suffix.lower() != ".zip":
        raise MatseekError(f"The extension's name must end in .zip: {out}")
    files = {path.name: path.read_bytes() for path in sorted(_SOURCE.glob("*.py"))}
    files[_MANIFEST] = (_SOURCE / _MANIFEST).read_bytes().replace(b"VERSION", version("matseek").encode())
    files["python.txt"] = sys.executable.encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(
                zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED
            )  # undated, so builds are alike
    save_files(out.parent, {out.name: packed.getvalue()}, overwrite=overwrite)
    return out
