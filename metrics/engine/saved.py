"""Results as a small file, to hold later ones against. docs/gates.md gives the format."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..conventions import SWITCHES, Conventions
from ..errors import InputError
from ..formatting import preview_list
from ..io.files import damaged
from ..io.formats.json import RESULTS_FORM, RESULTS_MARK
from ..io.parts import Part
from ..measures.names import Measure, parse_measure
from ..measures.other_tools import SPELLINGS
from ..notes import Remedy
from ..ragged import Array
from ..settings import Settings
from ..sources.base import Source
from ..sources.digest import without_junk
from ..sources.run import Run
from ..version import __version__
from .result import QueryValues, Result, signature_of
from .rows import Row

FORMAT = 2


@dataclass(frozen=True, eq=False)
class SavedRow:
    system: str
    direction: str
    result: Result

    @property
    def title(self) -> str:
        return f"{self.system} (saved)"


@dataclass(frozen=True, eq=False)
class SavedResults:
    name: str
    rows: list[SavedRow]
    version: int

    @classmethod
    def of(cls, part: Part) -> "SavedResults":
        if part.form != RESULTS_FORM:
            raise InputError(f"{part.name} holds no saved results.")
        with damaged(part.name, RESULTS_FORM):
            if (version := part.content[RESULTS_MARK]) > FORMAT:
                raise InputError(
                    f"{part.name} has results format {version}, and this Rankscope reads up to "
                    f"{FORMAT}. Open it with a newer one."
                )
            entries = part.content["results"]
            if not (rows := [*map(_row_of, entries if version > 1 else map(_upgraded, entries))]):
                raise ValueError("no results")
            return cls(part.name, rows, version)

    def label_for(self, label: str) -> str:
        """Return the name of the measure that a name meant when this was saved."""
        if self.version > 1:
            return label
        return _label_in_format_1(label, self.rows[0].result.settings)

    def settings_for(self, sources: Collection[Source]) -> Settings:
        """Return the settings under which these systems are evaluated as the saved ones were."""
        then = [row.result.settings for row in self.rows]
        preset = then[0]["preset"]
        usual = [source.resolve_conventions(preset, {})[1].spelled() for source in sources]
        agreed = {
            key: then[0][key]
            for key in SWITCHES
            if len({settings.get(key) for settings in then} - {None}) == 1
        }
        # To name the rule for missing queries is to have answered the question about them.
        settled = {"missing"} if any(source.missing_queries.any() for source in sources) else set()
        changes = tuple(
            (key, value)
            for key, value in agreed.items()
            if key in settled or any(spelled[key] != value for spelled in usual)
        )
        direction, *others = {row.direction for row in self.rows}
        return Settings(preset=preset, changes=changes, direction="both" if others else direction)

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
        """Return that ``system``; else the one of the same name, or the only one that compares."""
        digest = row.result.digest if self.version > 1 else without_junk(row.result.digest)
        alike = [saved_row for saved_row in self.rows if saved_row.result.digest == digest]
        if not alike and isinstance(row.source, Run) and row.source.qrels.of_results:
            raise InputError(
                f"{row.system} is judged by marks on its own results, which {self.name} does not "
                "share. Keep the earlier log, give both logs with that one as the baseline, and ",
                Remedy("merge_judgments", True),
                ".",
            )
        if not alike:
            raise InputError(
                f"{self.name} was made with other queries or judgments than {row.system}, or in "
                "another direction, so the two do not compare. Save it again with these."
            )
        named = [saved_row for saved_row in alike if saved_row.system == (system or row.system)]
        if not named and (system or len(alike) > 1):
            known = preview_list((saved_row.system for saved_row in alike), 12)
            cure = Remedy("baseline")
            raise InputError(f"{self.name} holds {known}. To say which is meant, ", cure, ".")
        saved, *_ = named or alike
        now = row.result.settings
        then = saved.result.settings
        if other := [key for key in SWITCHES if then.get(key, now[key]) != now[key]]:
            raise InputError(
                f"{self.name} was made under other conventions: the preset {then['preset']}, with "
                f"{', '.join(f'{key}={then[key]}' for key in other)}. Use those, or save it again."
            )
        result = _respelled(saved.result, list(row.result.means), row.conventions)
        return replace(saved, result=replace(result, digest=row.result.digest))


def as_saved(rows: Sequence[Row]) -> str:
    document = {RESULTS_MARK: FORMAT, "written_by": __version__, "results": [*map(_entry, rows)]}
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


def _upgraded(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Return an entry of format 1, with its measures under the names that mean them now."""

    def renamed(by_label: Mapping[str, Any]) -> dict[str, Any]:
        return {_label_in_format_1(m, entry["settings"]): value for m, value in by_label.items()}

    return {**entry, "means": renamed(entry["means"]), "values": renamed(entry["values"])}


def _label_in_format_1(label: str, settings: Mapping[str, str]) -> str:
    """There a name such as ndcg_cut_10 followed the conventions, and not its own tool."""
    spelling = parse_measure(label).spelling
    if not spelling:
        return label
    for key, value in SPELLINGS[spelling].conventions.items():
        if settings[key] != value:
            with suppress(InputError):  # its own brackets set that convention already
                return parse_measure(f"{label}({key}={settings[key]})").label
    return label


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


def _respelled(result: Result, labels: Sequence[str], conventions: Conventions) -> Result:
    """Return it with its measures also under these names, where they are the same measures."""

    def meaning(label: str) -> tuple[Measure, Conventions]:
        measure = parse_measure(label)
        return replace(measure, label="", fixed=(), spelling=None), measure.under(conventions)

    by_meaning = {meaning(label): label for label in result.means}
    names = {label: by_meaning.get(meaning(label), "") for label in labels}
    values = {
        new: result.detail.values[old] for new, old in names.items() if old in result.detail.values
    }
    means = result.means | {new: result.means[old] for new, old in names.items() if old}
    return replace(
        result, means=means, detail=replace(result.detail, values=result.detail.values | values)
    )
