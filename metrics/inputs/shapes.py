"""What a part's values show about it, before it is read in any role."""

import re
from collections.abc import Mapping

import numpy as np

from ..errors import InputError
from ..io.grid import read_grid
from ..io.labels import Labels, read_labels
from ..io.neighbours import are_indices
from ..io.parts import Part, once
from ..io.table import Table, is_number
from ..ragged import Array

LARGEST_BYTE = 255
_SAMPLE_ROWS = 200
_FEWEST_SORTED = 10  # rows and columns; so many are in order by no accident


@once
def grid_of(part: Part) -> Array | None:
    """Return the part's numbers, if it has several rows and several columns of them."""
    grid = part.content
    if not isinstance(grid, np.ndarray):
        try:
            grid = read_grid(part).values
        except InputError:
            return None
    elif part.read_options.transpose:
        grid = grid.T
    return grid if grid.ndim == 2 and min(grid.shape) > 1 and grid.dtype.kind in "biuf" else None


@once
def length_of(part: Part) -> int:
    """Return the number of items that the part describes."""
    if (grid := grid_of(part)) is not None:
        return len(grid)
    return labels.size if (labels := labels_of(part)) else 0


def is_whole_numbers(grid: Array) -> bool:
    sample = grid[:_SAMPLE_ROWS]
    return sample.dtype.kind != "f" or bool((sample == np.rint(sample)).all())


def is_sparse_bits(grid: Array) -> bool:
    """True for rows of 0 and 1 with few ones: labels or relevance, where hash codes have half."""
    sample = grid[:_SAMPLE_ROWS]
    return bool(np.isin(sample, (0, 1)).all() and (sample == 1).mean() < 0.36)


@once
def labels_of(part: Part) -> Labels | None:
    try:
        return read_labels(part)
    except InputError:
        return None


def lists_indices(part: Part, beyond: int = LARGEST_BYTE) -> bool:
    """True for rows of distinct whole numbers, too large to be features or distances."""
    grid = grid_of(part)
    if grid is None or grid.shape[1] <= 3 or not is_whole_numbers(grid):
        return False
    return bool(grid[:_SAMPLE_ROWS].max() > beyond) and are_indices(grid)


def is_decimal(cell: str) -> bool:
    return is_number(cell) and re.search("[.,]0*[1-9]", cell) is not None


def has_decimals(part: Part) -> bool:
    """True for scores and features, even those with a fault that their message will explain."""
    if (grid := grid_of(part)) is not None:
        return not is_whole_numbers(grid)
    content = part.content
    if isinstance(content, Table):
        cells = [cell for row in content.head(20) for cell in row if cell]
        return sum(map(is_decimal, cells)) > len(cells) / 4
    if isinstance(content, np.ndarray):
        return content.dtype.kind == "f" and content.ndim > 0 and not is_whole_numbers(content)
    values = list(content.values()) if isinstance(content, dict) else content
    while isinstance(values, list) and values and isinstance(values[0], list):
        values = values[0]
    sample = values[:_SAMPLE_ROWS] if isinstance(values, list) else []
    return any(isinstance(value, float) and not value.is_integer() for value in sample)


def is_faulty_grid(part: Part) -> bool:
    """True for rows of decimals that cannot be read, as when one cell is empty."""
    content = part.content
    if grid_of(part) is not None or not has_decimals(part):
        return False
    if isinstance(content, Table):
        return content.width > 1
    rows = list(content.values()) if isinstance(content, Mapping) else content
    return content.ndim > 1 if isinstance(content, np.ndarray) else isinstance(rows[0], list)


def is_by_product(part: Part) -> bool:
    """True for a model's weights, and for the distances of a search, which rise along each row."""
    if part.member.endswith((".weight", ".bias")):
        return True
    grid = grid_of(part)
    if grid is None or min(grid.shape) < _FEWEST_SORTED or is_whole_numbers(grid):
        return False
    steps = np.diff(grid[:_FEWEST_SORTED].astype(np.float64))
    return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
