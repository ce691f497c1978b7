"""Arrays of one file that mean something only together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .headers import field_for, fields_for
from .neighbours import with_neighbours
from .records import Records


def joined_arrays(contents: Mapping[str, Any], distance: str | None = None) -> dict[str, Any]:
    """A file's arrays by name. Those that are joined go by the name of their ids."""
    return _with_run(with_neighbours(contents, distance))


def _with_run(contents: dict[str, Any]) -> dict[str, Any]:
    """The queries' ids, a row of document ids for each, and perhaps their scores, as a log."""
    arrays = {name: one for name, one in contents.items() if isinstance(one, np.ndarray)}
    results = field_for("results", [name for name, one in arrays.items() if one.ndim == 2])
    query = field_for("query", contents)
    if results is None or query is None:
        return contents
    docs, queries = arrays[results], contents[query]
    queries = queries.tolist() if isinstance(queries, np.ndarray) and queries.ndim == 1 else queries
    if not isinstance(queries, list) or len(queries) != len(docs):
        return contents
    alike = [name for name, one in arrays.items() if one.shape == docs.shape]
    numbers = [*fields_for("scores", alike), *({"distances"} & set(alike))][:1]
    # Whole numbers are gallery indices, unless the file holds nothing but a scored run.
    is_whole_run = docs.dtype.kind in "iu" and numbers and len(contents) == 3
    if docs.dtype.kind not in "OU" and not is_whole_run:
        return contents
    filled = ~np.isin(docs, [-1] if is_whole_run else [""])  # what fills a short list
    rows = [
        {query: one} | {name: arrays[name][at][filled[at]].tolist() for name in (results, *numbers)}
        for at, one in enumerate(queries)
    ]
    rest = {name: one for name, one in contents.items() if name not in (query, *numbers)}
    return rest | {results: Records(rows)}
