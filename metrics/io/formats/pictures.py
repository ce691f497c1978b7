"""A zip of pictures. Each is unpacked only when it is shown, and is sent on as a new thumbnail."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import PurePosixPath

from ...lazy import lazy
from .archives import Zip

MAGICS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_THUMBNAIL = (160, 160)
_MOST_BYTES = 64 << 20
_MOST_PIXELS = 50_000_000


def is_picture(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def _keys(name: str) -> list[str]:
    """Return what a picture may be called, the most telling first.

    COCO's ids are the last digits.
    """
    path = PurePosixPath(name.replace("\\", "/"))
    stem = path.stem if is_picture(name) else path.name
    digits = re.search(r"(?:^|[_-])0*(\d+)$", stem)
    in_folder = f"{path.parent.name}/{stem}"
    return [str(path), in_folder, stem, *([digits[1]] if digits else [])]


class Pictures:
    def __init__(self, archive: Zip, names: Sequence[str]) -> None:
        self.name = archive.file.name
        self.names = sorted(names)
        self.size = len(names)
        self._archive = archive
        self._by_number: Mapping[str, str] = {}

    def in_order(self, names: Sequence[str]) -> "Pictures":
        """Return them so that a row's number finds its picture, too."""
        ordered = copy(self)
        ordered._by_number = {str(number): name for number, name in enumerate(names)}
        return ordered

    @lazy
    def _by_key(self) -> dict[str, int | None]:
        """A key that several pictures share leads to none."""
        places: dict[str, int | None] = {}
        for place, name in enumerate(self.names):
            for key in _keys(name):
                places[key] = place if places.get(key, place) == place else None
        return places

    def places(self, ids: Sequence[str]) -> list[int | None]:
        known = self._by_key
        names = (self._by_number.get(name, name) for name in ids)
        return [next((known[k] for k in _keys(name)[:3] if k in known), None) for name in names]

    def at(self, places: Sequence[int | None]) -> list[str | None]:
        """Return data URLs; None for a picture that is too large or cannot be read."""
        return [None if at is None else self._thumbnail(self.names[at]) for at in places]

    def _thumbnail(self, name: str) -> str | None:
        from PIL import Image, ImageOps

        try:
            data = self._archive.read(name, _MOST_BYTES)
            picture = Image.open(io.BytesIO(data), formats=_FORMATS)
            if picture.width * picture.height > _MOST_PIXELS:
                return None
            picture.thumbnail(_THUMBNAIL)
            stream = io.BytesIO()
            ImageOps.exif_transpose(picture).convert("RGBA").save(stream, "WEBP", quality=85)
        except Exception:  # decoders fail in every way, and one bad picture must not hide the rest
            return None
        return f"data:image/webp;base64,{base64.b64encode(stream.getvalue()).decode()}"
