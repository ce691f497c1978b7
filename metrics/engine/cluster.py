"""Run the same tiles on a Dask cluster. Its workers open the files by path."""

from collections.abc import Callable, Generator, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any, TypeVar

from ..errors import InputError
from ..sources.base import Source
from ..sources.origin import Origin
from ..threads import ahead

T = TypeVar("T")

_CONNECT_SECONDS = 10
_AHEAD_FOR_EACH_THREAD = 4
_opening = Lock()


def on_cluster(
    address: str, work: Callable[[Source, slice], T], source: Source, tiles: Sequence[slice]
) -> Generator[T, None, None]:
    """Each tile's outcome, in order. Dask repeats the tiles of a worker that dies."""
    origin = source.origin()
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            'A cluster needs Dask. In the checkout: pip install ".[cluster]"'
        ) from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise InputError(f"The Dask scheduler at {address} has no workers.")
        try:
            yield from ahead(
                lambda tile: client.submit(_on_worker, work, origin, tile, pure=False),
                tiles,
                _AHEAD_FOR_EACH_THREAD * threads,
            )
        except KilledWorker as error:
            raise InputError(f"Each worker that tried one block died: {error}") from error


def _on_worker(work: Callable[[Source, slice], T], origin: Origin, tile: slice) -> T:
    with _opening:
        source = _opened(origin)
    return work(source, tile)


@lru_cache(maxsize=2)
def _opened(origin: Origin) -> Source:
    source: Source = origin.open()
    return source
