"""What was loaded besides the systems: texts, pictures, and facts about the queries."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..errors import InputError
from ..formatting import a_few
from ..ids import are_among
from ..io.entries import read_run
from ..io.entry_lists import Log
from ..io.formats.pictures import Pictures
from ..io.headers import column_for
from ..io.parts import Part, once
from ..io.table import Table, texts_of
from ..io.texts import Texts, headed, read_fields, read_texts
from ..sources.base import Source
from .captions import Captions, Corpus
from .systems import System

CLASS, RELEVANT = "class", "relevant items"  # what any queries may be sliced by


@dataclass
class Extras:
    captions: Captions = field(default_factory=Captions)
    tables: list[Part] = field(default_factory=list)  # each with a row for each query
    answers: list[Part] = field(default_factory=list)
    saved: list[Part] = field(default_factory=list)  # results to compare with
    errors: list[InputError] = field(default_factory=list)

    @classmethod
    def of(cls, roles: Mapping[Part, str], systems: Mapping[str, System]) -> "Extras":
        rows: list[Corpus] = []
        columns: list[Corpus] = []
        extras = cls(Captions(rows, columns))
        one_set = all({"query"} == {"query", "gallery"} & set(p.by_role) for p in systems.values())
        for part, role in roles.items():
            try:
                if role.endswith("texts"):
                    corpus = (
                        part.content if isinstance(part.content, Pictures) else read_texts(part)
                    )
                    if role != "gallery_texts":
                        rows.append(corpus)
                    if role != "query_texts" or one_set:
                        columns.append(corpus)
                if isinstance(part.content, Log) and role == "run":
                    with suppress(InputError):  # its system reports that
                        queries, documents = _texts_of_log(part)
                        rows.append(queries)
                        columns.append(documents)
                if role == "attributes" or _has_fields(part, role):
                    read_fields(part)
                    extras.tables.append(part)
                if role == "saved":
                    extras.saved.append(part)
                if role == "answers":
                    extras.answers.append(part)
            except InputError as error:
                extras.errors.append(error)
        return extras

    def slicers(self, source: Source) -> dict[str, Any]:
        """What the queries can be sliced by, each as :func:`slices` takes it."""
        slicers: dict[str, Any] = {CLASS: source} if source.query_classes() else {}
        ids = pd.Index(source.query_names)
        for part in self.tables:
            fields = read_fields(part)
            if fields.index.name is None and len(fields) == len(ids) and source.gallery_size:
                if source.direction != "rows":
                    continue
                fields = fields.set_axis(ids)
            if not are_among(fields.index.astype(str), ids).any():
                if source.direction != "rows":
                    continue
                raise InputError(
                    f"{part.name} has none of the queries' ids ({a_few(ids, 3)}). Give it a column "
                    "named query_id."
                )
            for name in map(str, fields):
                if all(column_for(role, [name]) is None for role in ("text", "system", "answer")):
                    pairs = fields[name].rename("value").rename_axis("query").reset_index()
                    slicers.setdefault(name, pairs.drop_duplicates().set_index("query")["value"])
        return slicers | {RELEVANT: None}


def _has_fields(part: Part, role: str) -> bool:
    content = part.content
    if role == "query_texts" and isinstance(content, Table):
        return content.width > 2 and headed(part, content).names is not None
    return role == "run" and isinstance(content, Log)


@once
def _texts_of_log(part: Part) -> list[Texts]:
    asked, entries = part.content.query_texts, read_run(part)
    documents = (texts_of([]),) * 2 if entries.text is None else (entries.doc, entries.text)
    return [
        Texts(part.name, texts_of(list(asked)), texts_of(list(asked.values()))),
        Texts(part.name, *documents),
    ]
