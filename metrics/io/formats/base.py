"""What a format is, and what it gives."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...ragged import Array
from ..files import File
from ..table import Column


class Parsed(NamedTuple):
    form: str  # such as "NumPy"
    value: Any  # an array, a Table, an Arrow table, Members, or nested lists and dicts
    notes: tuple[str, ...] = ()


class Format(NamedTuple):
    recognises: Callable[[File], bool]
    parse: Callable[[File], Parsed]


class Members(dict[str, Any]):
    """The arrays or sheets of a file by name, where the format itself keeps them apart."""

    attributes: Mapping[str, str] = {}  # of the whole file


@dataclass(frozen=True, eq=False)
class Unread:
    """Stands for what could not be read, without harm to the rest of its file or folder."""

    why: str


class Unordered(list[Any]):
    """The items of a set."""


@dataclass(frozen=True, eq=False)
class NumbersByKey(Mapping[str, Mapping[str, float]]):
    """A large ``{key: {inner key: number}}``, held as arrays."""

    spans: Mapping[str, slice]
    inner_keys: Column
    numbers: Array

    def __getitem__(self, key: str) -> dict[str, float]:
        span = self.spans[key]
        keys = self.inner_keys[span].to_pylist()
        return dict(zip(keys, self.numbers[span].tolist(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)
