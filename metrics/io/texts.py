"""The texts of queries and items, and tables of other facts about queries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import preview_list, quoted
from . import limits
from .doubts import ask
from .fields import chosen_column, column_for, has_header
from .formats.base import NumbersByKey
from .logs import Log
from .parts import Part, once
from .records import table_of
from .table import Column, Table, id_of, is_number, key_of, texts_of

if TYPE_CHECKING:
    import pandas as pd

_WIDEST = 200
_SAMPLE_ROWS = 40
_NO_NUMBER = ["", "nan", "na", "n/a", "null", "none"]


@dataclass(frozen=True, eq=False)
class Texts:
    name: str
    ids: Column | None
    texts: Column  # may lie on disk, so nothing passes over all of them
    titles: Column | None = None
    serial: int = field(default_factory=count().__next__)  # names it in a key, and keeps no data

    @property
    def size(self) -> int:
        return len(self.texts)

    def places(self, ids: Sequence[str]) -> list[int | None]:
        """Return where each id is. The few ids are hashed, and the many passed over once."""
        if self.ids is None:
            return [None] * len(ids)
        wanted = pc.is_in(self.ids, pa.array(ids, pa.string()))
        pairs = zip(
            self.ids.filter(wanted).to_pylist(), np.flatnonzero(wanted).tolist(), strict=True
        )
        first = dict(reversed(list(pairs)))
        return [first.get(wanted_id) for wanted_id in ids]

    def at(self, places: Sequence[int | None]) -> list[str | None]:
        # One by one: Arrow's ``take`` would first join all the chunks in memory.
        return [None if place is None else self._text_at(place) for place in places]

    def _text_at(self, place: int) -> str:
        text: str = self.texts[place].as_py()
        return text if self.titles is None else f"{self.titles[place].as_py()}\n{text}".strip()


def headed(part: Part, table: Table) -> Table:
    """Return the table under its header, if its first row names a column of ids or texts."""
    header = table.width < _WIDEST or part.read_options.header
    header = header and has_header(part, table, ("text", "id", "query", "doc"), _is_value, ids=0)
    return table.with_header(part.name) if header and len(table) > 1 else table


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.count(" ") > 2


def id_column(names: Sequence[str]) -> int | None:
    places = (column_for(role, names) for role in ("id", "query", "doc"))
    candidates = [at for at in places if at is not None]
    return min(candidates, key=lambda at: "id" not in key_of(names[at]), default=None)


def text_column(table: Table) -> int | None:
    if table.names is None:
        columns = zip(*table.head(_SAMPLE_ROWS), strict=True)
        return max((" ".join(cells).count(" "), at) for at, cells in enumerate(columns))[1]
    names = ["" if at == id_column(table.names) else n for at, n in enumerate(table.names)]
    return column_for("text", names if table.width > 1 else table.names)


@once
def captioned_pictures(part: Part) -> Column | None:
    """Return each caption's picture, if this is a table of captions in which pictures repeat."""
    if not isinstance(part.content, Table) or part.content.width < 2:
        return None
    table = headed(part, part.content)
    picture, caption = (column_for(role, table.names or []) for role in ("picture", "caption"))
    if picture is None or caption is None:
        return None
    pictures = table.texts(picture)
    are_sentences = any(" " in row[caption] for row in table.head(_SAMPLE_ROWS))
    return pictures if are_sentences and len(pc.unique(pictures)) < len(pictures) else None


def plain_table(part: Part) -> Any:
    """Return a part's content, and of a log only the fields that hold no lists."""
    log = part.content
    if isinstance(log, Log) and log.plain:
        return table_of({path: log.values[path] for path in log.plain})
    return log


@once
def read_texts(part: Part) -> Texts:
    content = plain_table(part)
    if isinstance(content, Table):
        return _from_table(part, headed(part, content))
    if isinstance(content, NumbersByKey):  # only numbers, which need not be decoded to see that
        content = None
    ids = texts_of(list(content)) if isinstance(content, Mapping) else None
    values = list(content.values()) if isinstance(content, Mapping) else content
    if isinstance(values, np.ndarray):
        limits.check_items(part.name, values.size)
        values = values.ravel().tolist()
    if isinstance(values, list | tuple):
        texts = [_text_of(value) for value in values]
        if any(texts):
            return Texts(part.name, ids, texts_of(texts))
    raise InputError(f"{part.name} holds no texts. Give an id and a text on each line.")


def _text_of(value: Any) -> str:
    if isinstance(value, Mapping):
        parts = (value.get(key) for key in ("title", "text"))
        return "\n".join(part for part in parts if isinstance(part, str) and part)
    return value if isinstance(value, str) else ""


def _from_table(part: Part, table: Table) -> Texts:
    chosen = part.chosen.get("text")
    column = text_column(table)
    if chosen is not None:
        column = chosen_column(part.name, table.names, table.width, chosen)
    if column is None:
        present = preview_list(table.names or [], 12)
        fact = f"{part.name} has no column that is known as the text: it has {present}."
        raise ask(part.name, fact, {"Name one text, or else": {"text": "…"}})
    if not table.names and table.widths is not None and np.ptp(table.widths):
        raise InputError(
            f"{part.name} has lines with different numbers of values. Put a tab between the id "
            "and the text, or quote the texts."
        )
    title = column_for("title", table.names or [])
    titles = None if title is None or title == column else table.texts(title)
    at = id_column(table.names) if table.names else None
    if at is None and (not table.names or not table.names[0] or table.width == 2):
        at = int(column == 0 and table.width == 2)
    has_ids = at not in (None, column) and part.read_options.id_column is not False
    has_ids = has_ids and captioned_pictures(part) is None
    ids = table.texts(at or 0).cast(pa.string()) if has_ids else None
    return Texts(part.name, ids, table.texts(column), titles)


@once
def read_fields(part: Part) -> "pd.DataFrame":
    """Return facts about queries, a column each: numbers where all are, else text.

    The index is the query's id; without a column of ids it is unnamed, and counts the rows.
    """
    import pandas as pd

    content = plain_table(part)
    if isinstance(content, Mapping):
        rows = [row if isinstance(row, Mapping) else {"value": row} for row in content.values()]
        names = list(dict.fromkeys(str(key) for row in rows for key in row))
        limits.check_items(part.name, len(rows) * len(names), 16)
        columns = [list(content), *([id_of(row.get(name)) for row in rows] for name in names)]
        content = Table.of_values(columns, names=["query_id", *names])
    if not isinstance(content, Table):
        raise InputError(f"{part.name} is not a table with a row for each query.")
    table = content.with_header(part.name)
    limits.check_items(part.name, len(table) * table.width)
    names = table.names or []
    at = 0 if not names[0] else id_column(names)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{part.name} has two columns named {quoted(repeated[0])}.")
    frame = pd.DataFrame(
        {name: _typed(part.name, table, n) for n, name in enumerate(names) if n != at},
        index=pd.RangeIndex(len(table)),
    )
    if at is not None:
        frame.index = pd.Index(table.ids(part.name, at).to_pylist(), name="query")
    return frame


def _typed(name: str, table: Table, column: int) -> Any:
    texts = table.texts(column)
    filled = np.asarray(pc.not_equal(texts, ""))
    given = ~np.asarray(pc.is_in(pc.utf8_lower(texts), pa.array(_NO_NUMBER, texts.type)))
    values = np.full(len(table), np.nan)
    is_code = pc.any(pc.match_substring_regex(texts, r"^0\d")).as_py()
    try:
        if given.any() and not is_code:
            values[given] = table.rows(given).numbers(name, [column])[:, 0]
            return values
    except InputError:
        pass
    return np.where(filled, np.array(texts.to_pylist(), dtype=object), np.nan)
