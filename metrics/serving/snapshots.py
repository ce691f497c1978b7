"""Sources as they are in memory, on their way from a program to its own dashboard.

They go as a pickle, so that nothing is read or guessed a second time. Only the program that
started the server writes it, into a folder that only its user can enter. It is never a user's file.
"""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..io.parts import Part
from ..sources.arguments import Arguments
from ..sources.base import Source

_PACKAGE = __name__.rsplit(".", 2)[0]


class _Writer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Part):
            return Part, (value.file, value.content, value.member, "", (), value.read_options)
        if isinstance(value, Arguments):  # without the caller's own objects, such as tensors
            return Arguments, ({}, dict.fromkeys(value.files), {}, {})
        return NotImplemented


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """A program knows this package as ``rankscope.metrics``, and the pages as ``metrics``."""
        package, dot, rest = module.removeprefix("rankscope.").partition(".")
        return super().find_class(_PACKAGE + dot + rest if package == "metrics" else module, name)


def write_sources(sources: Mapping[str, Source], path: Path) -> None:
    bare = {name: source.varied(_checksum_now=None) for name, source in sources.items()}
    with path.open("wb") as file:
        _Writer(file, pickle.HIGHEST_PROTOCOL).dump(bare)


def read_sources(path: Path) -> dict[str, Source]:
    with path.open("rb") as file:
        sources: dict[str, Source] = _Reader(file).load()
    for source in sources.values():
        Source.__init__(source, source.arguments)  # for a serial number of this process
    return sources
