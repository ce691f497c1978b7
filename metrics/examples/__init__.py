"""The bundled examples: real models on Unicode's emoji. README.md here gives their sources."""

import io
import zipfile
from pathlib import Path

from ..io.files import File

EXAMPLES = {
    "matrix": "ResNet-50 and DINOv2 match 250 emoji pictures with their names and keywords.",
    "runs": "BM25, MiniLM and a cross-encoder search emoji names for 150 keywords.",
    "features": "16, 32 and 64-bit codes of emoji pictures find others of the same group.",
}
# Its files are those of the kind "grid", and it opens on the Features page.
GRID_EXAMPLE = (
    "Two hashing methods at 16, 32 and 64 bits, with three seeds each, on emoji pictures."
)

_HERE = Path(__file__).parent


def _paths(kind: str) -> dict[str, Path]:
    """Return the example's files by their names, which keep the folders within it."""
    paths = sorted(path for path in (_HERE / kind).rglob("*") if path.is_file())
    named = {path.relative_to(_HERE / kind).as_posix(): path for path in paths}
    return named | {"pictures.zip": _HERE / "pictures.zip"}


def example_names(kind: str) -> list[str]:
    return list(_paths(kind))


def example_files(kind: str) -> list[File]:
    return [File(name, path.read_bytes()) for name, path in _paths(kind).items()]


def example_zip(kind: str) -> bytes:
    credits = {name: _HERE / name for name in ("README.md", "LICENSE-unicode.txt")}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in (_paths(kind) | credits).items():
            archive.write(path, name)
    return stream.getvalue()
