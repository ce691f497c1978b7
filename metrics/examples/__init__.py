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

_HERE = Path(__file__).parent


def _paths(kind: str) -> list[Path]:
    return [*sorted((_HERE / kind).iterdir()), _HERE / "pictures.zip"]


def example_names(kind: str) -> list[str]:
    return [path.name for path in _paths(kind)]


def example_files(kind: str) -> list[File]:
    return [File(path.name, path.read_bytes()) for path in _paths(kind)]


def example_zip(kind: str) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in (*_paths(kind), _HERE / "README.md", _HERE / "LICENSE-unicode.txt"):
            archive.write(path, path.name)
    return stream.getvalue()
