"""The one cache: costly findings about sources, kept for as long as those sources live."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from ..sources.base import Source

T = TypeVar("T")


class Cache:
    def cached(self, source: Source, key: Hashable, find: Callable[[], T]) -> T:
        return source.remembered(key, find)
