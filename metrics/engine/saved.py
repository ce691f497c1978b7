"""Results as a small file, to hold later ones against. docs/gates.md gives the format."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..conventions import SWITCHES
from ..errors import InputError
from ..formatting import a_few
from ..io.files import damaged
from ..io.formats.results import FORM, MARK
from ..io.parts import Part
from ..measures.names import parse_measure
from ..notes import Remedy
from ..ragged import Array
from ..version import __version__
from .result import QueryValues, Result, signature_of
from .rows import Row

FORMAT = 1


@dataclass(frozen=True, eq=False)
class SavedRow:
    system: str
    direction: str
    result: Result

    @property
    def title(self) -> str:
        return f"{self.system} (saved)"


@dataclass(frozen=True, eq=False)
class Saved:
    name: str
    rows: list[SavedRow]

    @classmethod
    def of(cls, part: Part) -> "Saved":
        if part.form != FORM:
            raise InputError(f"{part.name} holds no saved results.")
        with damaged(part.name, FORM):
            if (version := part.content[MARK]) > FORMAT:
                raise InputError(
                    f"{part.name} has results format {version}, and this Rankscope reads up to "
                    f"{FORMAT}. Open it with a newer one."
                )
            if not (rows := [*map(_row_of, part.content["results"])]):
                raise ValueError("no results")
            return cls(part.name, rows)

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(row.system for row in self.rows))

    @property
    def signature(self) -> str:
        return signature_of([row.result.settings for row in self.rows])

    def _key_of(self, row: SavedRow) -> dict[str, object]:
        directed = any(other.direction != "rows" for other in self.rows)
        return {"system": row.system} | ({"direction": row.direction} if directed else {})

    def means(self) -> pd.DataFrame:
        return pd.DataFrame(
            {**self._key_of(row), "queries": row.result.queries, **row.result.means}
            for row in self.rows
        )

    def per_query(self) -> pd.DataFrame:
        tables = (row.result.per_query.reset_index() for row in self.rows)
        return pd.concat(
            pd.DataFrame(self._key_of(row), table.index).join(table)
            for row, table in zip(self.rows, tables, strict=True)
        )

    def baseline_for(self, row: Row, system: str | None = None) -> SavedRow:
        """That ``system``; or else the one of the same name, or the only one that compares."""
        alike = [one for one in self.rows if one.result.digest == row.result.digest]
        if not alike:
            raise InputError(
                f"{self.name} was made with other queries or judgments than {row.system}, or in "
                "another direction, so the two do not compare. Save it again with these."
            )
        named = [one for one in alike if one.system == (system or row.system)]
        if not named and (system or len(alike) > 1):
            known = a_few((one.system for one in alike), 12)
            cure = Remedy("baseline")
            raise InputError(f"{self.name} holds {known}. To say which is meant, ", cure, ".")
        (saved, *_), now = named or alike, row.result.settings
        then = saved.result.settings
        if other := [key for key in SWITCHES if then.get(key, now[key]) != now[key]]:
            raise InputError(
                f"{self.name} was made under other conventions: the preset {then['preset']}, with "
                f"{', '.join(f'{key}={then[key]}' for key in other)}. Use those, or save it again."
            )
        return replace(saved, result=_respelled(saved.result, list(row.result.means)))


def as_saved(rows: Sequence[Row]) -> str:
    document = {MARK: FORMAT, "written_by": __version__, "results": [*map(_entry, rows)]}
    return json.dumps(document, separators=(",", ":"), allow_nan=False) + "\n"


def _listed(values: Array) -> list[Any]:
    return list(np.where(np.isnan(values), np.array(None), values).tolist())


def _entry(row: Row) -> dict[str, Any]:
    result, detail = row.result, row.result.detail
    return {
        "system": row.system,
        "direction": row.direction,
        "signature": result.signature,
        "settings": result.settings,
        "digest": result.digest,
        "cut": result.cut,
        "means": {m: None if math.isnan(mean) else mean for m, mean in result.means.items()},
        "queries": detail.names.tolist(),
        "relevant": detail.relevant.tolist(),
        "values": {label: _listed(values) for label, values in detail.values.items()},
        "classes": detail.classes and [column.tolist() for column in detail.classes],
        "skipped": result.skipped,
        "missing": result.missing,
    }


def _row_of(entry: Mapping[str, Any]) -> SavedRow:
    ids = np.array([*map(str, entry["queries"])], dtype=object)

    def column(values: Any) -> Array:
        return np.array(values, dtype=np.float64).reshape(len(ids))

    classes = None
    if entry["classes"]:
        query, group = np.array(entry["classes"], dtype=np.int64)
        classes = np.arange(len(ids))[query], np.unique(group, return_inverse=True)[1]
    means = {m: math.nan if mean is None else float(mean) for m, mean in entry["means"].items()}
    values = {m: column(entry["values"][m]) for m in means if not parse_measure(m).parts}
    settings = {str(key): str(value) for key, value in entry["settings"].items()}
    result = Result(
        means=means,
        ties={},
        queries=len(ids),
        skipped=[*map(str, entry["skipped"])],
        missing=[*map(str, entry["missing"])],
        notes=[],
        settings={"preset": settings["preset"]} | settings,
        detail=QueryValues(ids, column(entry["relevant"]).astype(np.int64), None, values, classes),
        _curves={},
        digest=str(entry["digest"]),
        cut=entry["cut"] and int(entry["cut"]),
    )
    return SavedRow(str(entry["system"]), str(entry["direction"]), result)


def _respelled(result: Result, labels: Sequence[str]) -> Result:
    """With its measures also under these names, where they are the same measures."""
    own = {replace(parse_measure(label), label=""): label for label in result.means}
    names = {label: own.get(replace(parse_measure(label), label=""), "") for label in labels}
    values = {
        new: result.detail.values[old] for new, old in names.items() if old in result.detail.values
    }
    means = result.means | {new: result.means[old] for new, old in names.items() if old}
    return replace(
        result, means=means, detail=replace(result.detail, values=result.detail.values | values)
    )
