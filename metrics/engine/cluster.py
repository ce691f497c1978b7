"""Run the same tiles on a Dask cluster. Its workers open the files by path."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pkgutil import resolve_name
from threading import Lock
from typing import Any, TypeVar

from .. import version
from ..errors import InputError
from ..io.opening import Location
from ..sources.arguments import keywords
from ..sources.base import Source
from ..sources.variants import Variant
from ..threads import ahead

T = TypeVar("T")

_CONNECT_SECONDS = 10
_AHEAD_FOR_EACH_THREAD = 4
_opening = Lock()


@dataclass(frozen=True)
class Recipe:
    """How a worker makes the same source from the same files."""

    kind: Callable[..., Source]
    files: tuple[tuple[str, Location], ...]
    options: tuple[tuple[str, Any], ...]
    variant: Variant | None

    @classmethod
    def of(cls, source: Source) -> "Recipe":
        files = []
        for key, location in source.arguments.locations.items():
            if location is None:
                raise InputError(
                    f"A cluster's workers open files by path, but {key.partition(':')[0]} was "
                    "given as an object. Save it, and give its path."
                )
            files.append((key, location))
        return cls(type(source), tuple(files), tuple(source.options().items()), source.variant)


def on_cluster(
    address: str, work: Callable[[Source, slice], T], source: Source, tiles: Sequence[slice]
) -> Generator[T, None, None]:
    """Yield each tile's outcome, in order. Dask repeats the tiles of a worker that dies."""
    recipe = Recipe.of(source)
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
        _check_installed(client, address)
        try:
            yield from ahead(
                lambda tile: client.submit(_on_worker, work, recipe, tile, pure=False),
                tiles,
                _AHEAD_FOR_EACH_THREAD * threads,
            )
        except KilledWorker as error:
            raise InputError(f"Each worker that tried one block died: {error}") from error


def _check_installed(client: Any, address: str) -> None:
    """Ask with a function of Python's own, as ours cannot be sent to a machine that lacks them."""
    name = f"{version.__name__}:__version__"
    try:
        on_scheduler = client.run_on_scheduler(resolve_name, name)
    except (ImportError, AttributeError) as error:
        on_scheduler = error
    on_workers = client.run(resolve_name, name, on_error="return")
    machines = {f"scheduler at {address}": on_scheduler}
    machines |= {f"worker at {worker}": installed for worker, installed in on_workers.items()}
    for machine, there in machines.items():
        if there != version.__version__:
            has = (
                f"has Rankscope {there}"
                if isinstance(there, str)
                else f"cannot import Rankscope ({there})"
            )
            raise InputError(
                f"The Dask {machine} {has}. Install Rankscope {version.__version__} for the "
                "scheduler and every worker, and start them again."
            )


def _on_worker(work: Callable[[Source, slice], T], recipe: Recipe, tile: slice) -> T:
    with _opening:
        source = _made(recipe)
    return work(source, tile)


@lru_cache(maxsize=2)
def _made(recipe: Recipe) -> Source:
    parts = keywords((key, location.open()) for key, location in recipe.files)
    return recipe.kind(**parts, **dict(recipe.options)).varied(variant=recipe.variant)
