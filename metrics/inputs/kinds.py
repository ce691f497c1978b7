"""Guess whether some files are a matrix, runs or features, and so the page that they belong on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..io.entry_columns import is_ranking, is_trec
from ..io.formats import results
from ..io.headers import column_for, has_header
from ..io.neighbours import Neighbours
from ..io.parts import Part
from ..io.table import Table
from ..ragged import Array
from .array_roles import is_backwards, lists_indices
from .clues import clues_of, grid_of, is_sparse_bits, is_whole_numbers, length_of
from .extra_roles import is_texts, table_role
from .sides import direction_of

_WIDEST_RUN = 12
_SAMPLE_ROWS = 200
KINDS = {"matrix": "matrix", "run": "runs", "features": "features", "ranked-ids": "features"}
_OF_ITEMS = ("labels", "cameras")


def guess_kind(parts: Sequence[Part]) -> str:
    saved = [part for part in parts if part.form == results.FORM]
    if saved and len(saved) == len(parts):
        with suppress(LookupError, TypeError):
            return KINDS[saved[0].content["results"][0]["settings"]["input"]]
    parts = [part for part in parts if part not in saved]
    parts = [part for part in parts if not (is_texts(part) or table_role("", part))]
    arrays = {p: grid for p in parts if not _could_be_run(p) and (grid := grid_of(p)) is not None}
    if not arrays:
        return "features" if parts and all(map(_is_labels, parts)) else "runs"
    if any(is_backwards(part) or direction_of(part) for part in arrays):
        return "matrix"
    main = [p for p in arrays if clues_of(p).kind is None and not is_sparse_bits(arrays[p])]
    kinds = {clues_of(part).kind for part in arrays if not _is_ranking(part)}
    if kinds & {"scores", "vectors"}:
        return "matrix" if "scores" in kinds else "features"
    if any(map(_is_ranking, arrays)):
        return "features"

    if not main and any(clues_of(part).side for part in arrays):
        return "features"  # rows of labels, whose features are still to come

    others = [part for part in parts if part not in main]
    shapes = {arrays[part].shape for part in main}
    if len(shapes) == 1 and _spans_both_sides(arrays[main[0]], others, len(main)):
        return "matrix"
    sided = any(clues_of(p).side or clues_of(p).modality or p.member.isdecimal() for p in main)
    labelled = any(clues_of(part).kind in _OF_ITEMS for part in parts)
    # With no ground truth, a matrix must have a diagonal.
    no_diagonal = len(main) > 1 and not others and any(max(one) % min(one) for one in shapes)
    of_two_sizes = len({height for height, _ in shapes}) > 1
    return "features" if sided or labelled or of_two_sizes or no_diagonal else "matrix"


def _spans_both_sides(grid: Array, others: list[Part], number: int) -> bool:
    """True if there are labels or ids for its columns too, which features never have."""
    lengths = {length_of(part) for part in others if clues_of(part).kind != "truth"}
    height, width = grid.shape
    return {height, width} <= lengths and (height != width or number == 1)


def _is_ranking(part: Part) -> bool:
    """True for what a nearest-neighbour search returned, and for its benchmarks' own files."""
    if isinstance(part.content, Neighbours):
        return True
    return clues_of(part).kind != "truth" and lists_indices(part)


def _is_labels(part: Part) -> bool:
    content = part.content
    if isinstance(content, Table) and content.width > 1:
        return clues_of(part).kind in _OF_ITEMS and not _has_run_columns(part, content)
    is_list = isinstance(content, np.ndarray | Table)
    return is_list or (clues_of(part).kind in _OF_ITEMS and not isinstance(content, Mapping))


def _has_run_columns(part: Part, table: Table) -> bool:
    if not has_header(part, table):
        return is_ranking(table) or (table.width in (4, 6) and _has_filler(table))
    names = table.names or table.head(1)[0]
    lists = any(column_for(role, names) is not None for role in ("doc", "results"))
    return lists and column_for("query", names) is not None


def _has_filler(table: Table) -> bool:
    """TREC's second column, as opposed to a class that the first rows happen to lack."""
    rows = table.head(50)
    return is_trec(table) and not {cell for row in rows for cell in row[1:]} <= {"0", "1"}


def _could_be_run(part: Part) -> bool:
    content, kind = part.content, clues_of(part).kind
    if not isinstance(content, Table):
        return isinstance(content, Mapping) and kind != "vectors"
    if content.width < 2:
        return False
    grid = grid_of(replace(part, content=content.first(_SAMPLE_ROWS)))  # a run may be very long
    # A run starts with two columns of ids, where an array has decimals.
    ids = 2 if grid is None else 2 - (content.width - grid.shape[1])
    has_ids = grid is None or is_whole_numbers(grid[:, : max(ids, 0)])
    if _has_run_columns(part, content) and (has_ids or has_header(part, content)):
        return True
    if grid is not None and grid.shape[1] > 2 and np.isin(grid, (0, 1)).all():
        return False  # labels or codes
    if content.width > _WIDEST_RUN or kind == "vectors" or not has_ids:
        return False
    return content.width == 3 or is_trec(content) or has_header(part, content)
