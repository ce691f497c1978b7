"""Sources as ordinary files, which a page reads like any others and can put in a workspace."""

import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .. import ragged
from ..errors import InputError
from ..io.labels import Labels
from ..ragged import Array
from ..sources.base import Source
from ..sources.features import Features
from ..sources.gallery import GallerySource
from ..sources.matrix import Matrix
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run

Contents = dict[str, Array | str]  # by role, the system's own first: an array, or JSON

_OWN = ("scores", "reverse", "run", "query", "gallery", "ranked")
_KINDS = {Matrix: "matrix", Run: "runs", Features: "features", RankedIds: "features"}
_MOST_LABEL_COLUMNS = 4096


def kind_of(sources: Mapping[str, Source]) -> str:
    """The page for some sources."""
    kinds = {kind for s in sources.values() for cls, kind in _KINDS.items() if isinstance(s, cls)}
    if len(kinds) > 1:
        raise InputError(
            "The dashboard shows one kind of input at a time, and these systems have several: "
            f"{', '.join(sorted(kinds))}. Show a scoreboard of each, or write one report."
        )
    return kinds.pop()


def saved(
    sources: Mapping[str, Source], folder: Path
) -> tuple[dict[str, dict[str, str]], dict[str, Path]]:
    """Write the files. Gives the names of each system's by role, and where each name lies.

    What all have in common is written once. A system's first file bears its name, so that a page
    finds the same factors in the paths as the scoreboard did in the names.
    """
    tell_truth = any("truth" in source.arguments.files for source in sources.values())
    contents = {name: _contents(source, tell_truth) for name, source in sources.items()}
    files: dict[str, dict[str, str]] = {name: {} for name in sources}
    paths: dict[str, Path] = {}
    for name, by_role in contents.items():
        for role, content in by_role.items():
            stem = f"{name}/{role}" if files[name] else name
            if role not in _OWN and all(_same(content, c.get(role)) for c in contents.values()):
                stem = role
            suffix = ".json" if isinstance(content, str) else ".npy"
            files[name][role] = file = stem + suffix
            path = paths.setdefault(file, folder / f"{len(paths)}{suffix}")
            if isinstance(content, str):
                path.write_text(content, "utf-8")
            else:
                np.save(path, content, allow_pickle=False)
    return files, paths


def _same(one: Array | str, other: Array | str | None) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    return isinstance(one, str) and isinstance(other, str) and one == other


def _contents(source: Source, tell_truth: bool) -> Contents:
    if isinstance(source, Run):
        return _of_run(source)
    assert isinstance(source, GallerySource)
    source = source.varied(direction="rows")
    contents = _arrays(source)
    sides = {"query": source.rows, "gallery": source.columns}
    if isinstance(source, Features) and "gallery" not in contents:
        del sides["gallery"]
    for at, (role, side) in enumerate(sides.items()):
        if side.ids is not None or (side.labels and side.labels.ids is not None):
            contents[f"{role}_ids"] = side.names.astype(str)
        if side.labels:
            contents[f"{role}_labels"] = _labels(side.labels, source.classes, at)
        if side.cameras:
            contents[f"{role}_cameras"] = side.cameras.label[np.argsort(side.cameras.item)]
    if tell_truth and (pairs := source.truth) is not None:
        # Those outside the gallery have negative numbers.
        rows = np.append(source.rows.names.astype(str), pairs.outside_rows[::-1])
        columns = np.append(source.columns.names.astype(str), pairs.outside_columns[::-1])
        contents["truth"] = _graded(rows, pairs.row % len(rows), columns[pairs.column], pairs.grade)
    return contents


def _arrays(source: GallerySource) -> Contents:
    given = source.arguments.files
    if isinstance(source, Matrix):
        both = {"scores": source._values, "reverse": source._reverse}
        return {role: values for role, values in both.items() if role in given}
    if isinstance(source, Features):
        grids = zip(("query", "gallery"), source._grids, strict=True)
        return {role: grid.values for role, grid in grids if role in given}
    assert isinstance(source, RankedIds)
    ranked = np.full((source.rows.size, source.longest), -1)
    ranked[source._row, ragged.places(ragged.offsets_by(source._row, len(ranked)))] = source.item
    return {"ranked": ranked}


def _labels(labels: Labels, classes: list[tuple[Array, Array]], side: int) -> Array | str:
    """In one form for both sides: a class each, columns of 0 and 1, or lists of names."""
    item, label = classes[side]
    order, every = np.argsort(item, kind="stable"), np.concatenate([c[1] for c in classes])
    numbered = every.dtype.kind in "iu" and 0 <= every.min() <= every.max() < _MOST_LABEL_COLUMNS
    if numbered and labels.width is not None:
        columns = np.zeros((labels.size, max(labels.width, every.max() + 1)), dtype=bool)
        columns[item, label] = True
        return columns
    if np.array_equal(item[order], np.arange(labels.size)):
        return np.asarray(label[order])
    ends = ragged.offsets_by(item[order], labels.size)[1:-1]
    return json.dumps([some.tolist() for some in np.split(label[order].astype(str), ends)])


def _graded(queries: Array, query: Array, item: Array, value: Array | None) -> str:
    """``{query: {item: value}}``; or, with no values, ``{query: [item, …]}``."""
    order = np.argsort(query, kind="stable")
    spans = [slice(*ends) for ends in pairwise(ragged.offsets_by(query[order], len(queries)))]
    items = item[order].tolist()
    entries: list[Any] = [items[span] for span in spans]
    if value is not None:
        values = value[order].astype(float).tolist()
        entries = [dict(zip(items[span], values[span], strict=True)) for span in spans]
    return json.dumps(dict(zip(queries.tolist(), entries, strict=True)))


def _of_run(source: Run) -> Contents:
    listing, qrels = source._listing, source.qrels
    order = slice(None) if listing.listed is None else np.argsort(listing.listed)
    run = _graded(
        source.query_ids[~source.missing_queries],
        ragged.owners(listing.offsets),
        np.asarray(listing.doc)[order],
        None if listing.score is None else listing.score[order],
    )
    judged = _graded(np.asarray(qrels.queries), qrels.query, np.asarray(qrels.doc), qrels.value)
    return {"run": run, "qrels": judged}
