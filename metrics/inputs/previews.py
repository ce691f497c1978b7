"""What a part was read as, in a line and in a few rows."""

import json
from collections.abc import Mapping
from itertools import islice

import numpy as np
import pandas as pd

from ..errors import InputError
from ..formatting import pluralize, shape_of, shortened
from ..io.formats.base import Unread
from ..io.formats.pictures import Pictures
from ..io.grid import Grid, read_grid
from ..io.judgments import read_judgments
from ..io.labels import read_labels
from ..io.logs import Log
from ..io.parts import Part
from ..io.records import Records, table_of
from ..io.runs import read_qrels, read_run
from ..io.table import Table
from ..io.texts import read_texts

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 4, 8


def read_as(part: Part, role: str) -> str:
    if isinstance(part.content, Unread):
        return part.form
    try:
        return f"{part.form}, {_in_role(part, role) or _raw(part)}"
    except InputError:
        return f"{part.form}, {_raw(part)}"


def _in_role(part: Part, role: str) -> str | None:
    if role in ("run", "qrels"):
        entries = read_run(part) if role == "run" else read_qrels(part)
        noun = "result" if role == "run" else "judgment"
        return f"{pluralize(len(entries.queries), 'query')}, {pluralize(len(entries.query), noun)}"
    if role == "judgments":
        return pluralize(len(read_judgments(part).query), "judgment")
    if role in ("scores", "reverse", "query", "gallery", "ranked"):
        values = read_grid(part).values
        return f"{shape_of(values.shape)} {values.dtype}"
    if role.endswith("texts") and not isinstance(part.content, Pictures):
        return pluralize(read_texts(part).size, "text")
    if role.endswith(("labels", "cameras")):
        labels = read_labels(part)
        kinds = labels.width or len(np.unique(labels.label))
        noun = "class" if role.endswith("labels") else "camera"
        return f"{pluralize(labels.size, 'item')}, {pluralize(kinds, noun)}"
    return None


def _raw(part: Part) -> str:
    content = part.content.values if isinstance(part.content, Grid) else part.content
    if isinstance(content, np.ndarray):
        kind = "text" if content.dtype.kind in "US" else content.dtype
        return f"{shape_of(content.shape) or 1} {kind}"
    if isinstance(content, Table):
        return f"{pluralize(len(content), 'row')} × {pluralize(content.width, 'column')}"
    if isinstance(content, Pictures):
        return pluralize(content.size, "picture")
    return pluralize(len(content), "entry")


def preview(part: Part) -> pd.DataFrame:
    """The first rows and columns as they stand in the file."""
    content = part.content.values if isinstance(part.content, Grid) else part.content
    if isinstance(content, Unread):
        return pd.DataFrame({"Why it cannot be read": [str(content.why)]})
    if isinstance(content, Log):
        content = table_of(
            {path: values[:_PREVIEW_ROWS] for path, values in content.values.items()}
        )
    content = content.rows if isinstance(content, Records) else content
    if isinstance(content, Table):
        columns = [
            content.texts(n, _PREVIEW_ROWS).to_pylist()
            for n in range(min(content.width, _PREVIEW_COLUMNS))
        ]
        rows = [
            *([content.names[:_PREVIEW_COLUMNS]] if content.names else []),
            *zip(*columns, strict=True),
        ]
    elif isinstance(content, np.ndarray):
        grid = (
            content.reshape(len(content), -1)
            if content.ndim and content.size
            else content.reshape(-1, 1)
        )
        rows = [[str(cell) for cell in row] for row in grid[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]]
    elif isinstance(content, Pictures):
        rows = [[name] for name in content.names[:_PREVIEW_ROWS]]
    else:
        entries = content.items() if isinstance(content, Mapping) else enumerate(content)
        rows = [
            [str(key), json.dumps(value, ensure_ascii=False, default=str)]
            for key, value in islice(entries, _PREVIEW_ROWS)
        ]
    table = pd.DataFrame([[shortened(cell) for cell in row] for row in rows])
    return table.rename(columns=lambda index: str(int(index) + 1))
