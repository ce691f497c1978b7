"""Which bundled examples each page offers, and which of them it holds."""

from metrics.examples import EXAMPLES, GRID_EXAMPLE, example_names

from .batch import Batch
from .page_state import PageState

GRID, GRID_KIND = "grid", "features"
DESCRIPTIONS = EXAMPLES | {GRID: GRID_EXAMPLE}


def named(kind: str, name: str | None) -> str:
    """Return the example that a link asks for, or the page's own if the page has no such."""
    return GRID if (kind, name) == (GRID_KIND, GRID) else kind


def held(state: PageState) -> str:
    only_of_the_grid = set(example_names(GRID)) - set(example_names(GRID_KIND))
    return named(state.kind, None if only_of_the_grid.isdisjoint(state.by_file()) else GRID)


def load_grid() -> None:
    PageState.of(GRID_KIND).add(Batch.example(GRID_KIND, name=GRID), afresh=True)
