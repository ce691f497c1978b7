"""Attributes that are computed, or imported, on first use."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def late_imports(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a package's ``__getattr__``. ``homes`` has each name's module, or "" if it is one."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(homes[name] or f".{name}", package)
        return getattr(module, name) if homes[name] else module

    return find


def forget(instance: object) -> None:
    """Drop what its lazy attributes have computed."""
    for name in list(vars(instance)):
        if isinstance(getattr(type(instance), name, None), lazy):
            del vars(instance)[name]


class lazy(Generic[T]):  # noqa: N801
    """``functools.cached_property`` less its lock, which on Python 3.11 all instances share."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
