"""Where an input lies, whether in a folder or in a zip."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ..io.parts import Part


def located(part: Part) -> tuple[str, str]:
    """The path of its own file, with any zip as a folder; and its name inside that file."""
    file = part.file.replace("\\", "/")
    if part.member and re.search(r"\.zip( \(\d+\))?$", file, re.I):
        inner, _, member = part.member.partition(":")
        return f"{file}/{inner}", member
    return file, part.member


def relative(paths: Sequence[str]) -> list[str]:
    """Without the folders that they all share."""
    steps = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
    return ["/".join(path.split("/")[shared:]) for path in paths]


def natural_order(text: object) -> list[tuple[str, int]]:
    """A key by which epoch2 comes before epoch10."""
    return [(word, int(n or -1)) for word, n in re.findall(r"(\D*)(\d{0,30})", str(text).lower())]
