"""Find out whether some files are a matrix, runs or features, and so the page that they open on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from ..io.fields import column_for, has_header
from ..io.formats.base import NumbersByKey, Unread
from ..io.formats.json import RESULTS_FORM
from ..io.logs import Log
from ..io.neighbours import Neighbours
from ..io.parts import RUN, Part
from ..io.reported import could_be_reported
from ..io.schema import is_trec
from ..io.table import Table
from ..ragged import Array
from .fit_extras import is_texts, table_role
from .fit_runs import holds_runs
from .name_hints import direction_of, hints_of, is_backwards
from .roles import KINDS
from .shapes import (
    grid_of,
    has_decimals,
    is_by_product,
    is_decimal,
    is_faulty_grid,
    is_sparse_bits,
    is_whole_numbers,
    length_of,
    lists_indices,
)

_WIDEST_RUN = 12
_SAMPLE_ROWS = 200
_OF_ITEMS = ("labels", "cameras")


def guess_kind(parts: Sequence[Part]) -> str:
    saved = [part for part in parts if part.form == RESULTS_FORM]
    if saved and len(saved) == len(parts):
        with suppress(LookupError, TypeError):
            return KINDS[saved[0].content["results"][0]["settings"]["input"]]
    parts = [part for part in parts if part not in saved and not isinstance(part.content, Unread)]
    parts = [part for part in parts if not could_be_reported(part)]
    parts = [part for part in parts if not (is_texts(part) or table_role("", part))]
    listings = [part for part in parts if _could_be_run(part)]
    others = [part for part in parts if part not in listings]
    arrays = {part: grid for part in others if (grid := grid_of(part)) is not None}
    faulty = [part for part in others if is_faulty_grid(part)]
    named = (part for part in arrays if hints_of(part).kind in ("scores", "vectors"))
    has_named_array = any(isinstance(part.content, np.ndarray) for part in named)
    if (arrays or faulty) and holds_runs(listings, plainly=has_named_array):
        return "runs"
    if arrays:
        return _kind_of_arrays(arrays, parts)
    if faulty:
        is_sided = any(hints_of(part).kind == "vectors" or hints_of(part).side for part in faulty)
        return "features" if is_sided else "matrix"
    return "features" if parts and all(map(_is_labels, parts)) else "runs"


def _kind_of_arrays(arrays: Mapping[Part, Array], parts: Sequence[Part]) -> str:
    if any(map(_is_ranking, arrays)):
        arrays = {part: grid for part, grid in arrays.items() if not is_by_product(part)}
    unsided = (p for p in arrays if hints_of(p).kind in (None, "scores") and not hints_of(p).side)
    if any(is_backwards(part) or direction_of(part) for part in unsided):
        return "matrix"
    scores, vectors = (
        [arrays[p] for p in arrays if hints_of(p).kind == kind and not _is_ranking(p)]
        for kind in ("scores", "vectors")
    )
    lengths = {length_of(p) for p in parts if hints_of(p).kind in ("truth", *_OF_ITEMS)}
    if scores and len(vectors) + bool(lengths) > 1:  # logits and summaries are named as scores too
        sizes = lengths | {len(grid) for grid in vectors}
        return "matrix" if any(set(grid.shape) <= sizes for grid in scores) else "features"
    if scores or vectors:
        return "matrix" if scores else "features"
    if any(map(_is_ranking, arrays)):
        return "features"
    main = [p for p in arrays if hints_of(p).kind is None and not is_sparse_bits(arrays[p])]
    if not main:  # rows of labels, whose features are still to come
        return (
            "features"
            if any(hints_of(p).side or hints_of(p).kind in _OF_ITEMS for p in arrays)
            else "matrix"
        )

    # An array that has no side in common with the leading one is a stray.
    lead = max((arrays[p].shape for p in main), key=lambda shape: (shape[0] in lengths, min(shape)))
    main = [p for p in main if arrays[p].shape[0] == lead[0] or arrays[p].shape[1] == lead[1]]
    others = [part for part in parts if part not in main and length_of(part) in lead]
    shapes = {arrays[part].shape for part in main}
    if len(shapes) == 1 and _spans_both_sides(arrays[main[0]], others, len(main)):
        return "matrix"
    sided = any(hints_of(p).side or hints_of(p).modality or p.member.isdecimal() for p in main)
    labelled = any(hints_of(part).kind in _OF_ITEMS for part in parts)
    # With no ground truth, a matrix must have a diagonal.
    has_truth = others or lengths or any(isinstance(p.content, Mapping | list) for p in parts)
    no_diagonal = len(main) > 1 and not has_truth and max(lead) % min(lead)
    of_two_sizes = len({height for height, _ in shapes}) > 1
    return "features" if sided or labelled or of_two_sizes or no_diagonal else "matrix"


def _spans_both_sides(grid: Array, others: list[Part], number: int) -> bool:
    """True if there are labels or ids for its columns too, which features never have."""
    lengths = {length_of(part) for part in others if hints_of(part).kind != "truth"}
    height, width = grid.shape
    return {height, width} <= lengths and (height != width or number == 1)


def _is_ranking(part: Part) -> bool:
    """True for what a nearest-neighbour search returned, and for its benchmarks' own files."""
    if isinstance(part.content, Neighbours):
        return True
    return hints_of(part).kind != "truth" and lists_indices(part)


def _is_labels(part: Part) -> bool:
    content = part.content
    if isinstance(content, Table) and content.width > 1:
        return hints_of(part).kind in _OF_ITEMS and not _has_run_columns(part, content)
    is_list = isinstance(content, np.ndarray | Table)
    return is_list or (hints_of(part).kind in _OF_ITEMS and not isinstance(content, Mapping))


def _has_run_columns(part: Part, table: Table) -> bool:
    if not has_header(part, table):
        is_ranked = table.width == 4 and part.listing is not None and part.listing.says == RUN
        return is_ranked or (table.width in (4, 6) and _has_filler(table))
    names = table.names or table.head(1)[0]
    lists = any(column_for(role, names) is not None for role in ("doc", "results"))
    return lists and column_for("query", names) is not None


def _has_filler(table: Table) -> bool:
    """True for TREC's second column, as opposed to a class that the first rows happen to lack."""
    rows = table.head(50)
    return is_trec(table) and not {cell for row in rows for cell in row[1:]} <= {"0", "1"}


def _could_be_run(part: Part) -> bool:
    content, kind = part.content, hints_of(part).kind
    if isinstance(content, NumbersByKey):  # its first rows tell, and all would take long
        spans = dict(islice(content.spans.items(), _SAMPLE_ROWS))
        part = replace(part, content=replace(content, spans=spans))
    if not isinstance(content, Table):
        is_keyed = isinstance(content, Mapping) or part.sheet is not None
        return isinstance(content, Log) or (
            is_keyed and kind != "vectors" and not has_decimals(part)
        )
    if content.width < 2 or part.piece:
        return bool(part.piece)
    grid = grid_of(replace(part, content=content.first(_SAMPLE_ROWS)))  # a run may be very long
    # A run starts with two columns of ids, where an array has decimals.
    ids = 2 if grid is None else 2 - (content.width - grid.shape[1])
    if grid is None:
        has_ids = not any(is_decimal(row[1]) for row in content.head(_SAMPLE_ROWS))
    else:
        has_ids = is_whole_numbers(grid[:, : max(ids, 0)])
    if _has_run_columns(part, content) and (has_ids or has_header(part, content)):
        return True
    if grid is not None and grid.shape[1] > 2 and np.isin(grid, (0, 1)).all():
        return False  # labels or codes
    if kind == "scores" and grid is not None and grid.shape == (content.width,) * 2:
        return False
    if content.width > _WIDEST_RUN or kind == "vectors" or not has_ids:
        return False
    return content.width == 3 or is_trec(content) or has_header(part, content)
