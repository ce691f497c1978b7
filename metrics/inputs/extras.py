"""What was loaded besides the systems: texts, pictures, and facts about the queries."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..formatting import preview_list
from ..ids import are_among
from ..io.cells import is_prose
from ..io.fields import column_for, fields_for
from ..io.formats.pictures import Pictures
from ..io.matching import matched
from ..io.parts import NO_FIELD, QRELS, RUN, Part, once
from ..io.reported import Figure, read_reported
from ..io.runs import Entries, facts_of, read_qrels, read_run
from ..io.table import Column, Table, factorize
from ..io.texts import Texts, captioned_pictures, headed, read_fields, read_texts
from ..ragged import Array
from ..sources.base import Source
from .captions import Captions, Corpus
from .fit_companions import sizes_of
from .fit_extras import texts_role
from .systems import System

CLASS, RELEVANT = "class", "relevant items"  # what any queries may be sliced by
_TIMES = re.compile(r"latency|elapsed|duration|took|(_|\b)(ms|secs?|seconds|time)$", re.I)
_FEW_KINDS = 5
_SAMPLE = 50


@dataclass
class Extras:
    captions: Captions = field(default_factory=Captions)
    tables: list[Part] = field(default_factory=list)  # each with a row for each query
    answers: list[Part] = field(default_factory=list)
    saved: list[Part] = field(default_factory=list)  # results to compare with
    reported: list[Figure] = field(default_factory=list)
    corpora: list[Texts] = field(default_factory=list)  # the files of the documents' texts
    chunk_separator: str | None = None
    errors: list[InputError] = field(default_factory=list)

    @classmethod
    def of(cls, roles: Mapping[Part, str], systems: Mapping[str, System]) -> "Extras":
        extras = cls()
        one_set = all({"query"} == {"query", "gallery"} & set(p.by_role) for p in systems.values())
        facts = _matched_facts(systems.values())
        for part, role in roles.items():
            if role == "truth" and captioned_pictures(part) is not None:
                role = texts_role("features", part, dict(roles))
            try:
                if role.endswith("texts"):
                    corpus = _corpus_of(part, roles)
                    if role != "gallery_texts":
                        extras.captions.rows.append(corpus)
                    if role != "query_texts" or one_set:
                        extras.captions.columns.append(corpus)
                        if isinstance(corpus, Texts):
                            extras.corpora.append(corpus)
                if role in (RUN, QRELS) and part.listing:
                    with suppress(InputError):  # its system reports that
                        said = facts[part] if part in facts else facts_of(part)
                        extras._add_own(part, role, said)
                if role == "attributes" or _has_fields(part, role):
                    read_fields(part)
                    extras.tables.append(part)
                if role == "saved":
                    extras.saved.append(part)
                if role == "reported":
                    extras.reported += read_reported(part)
                if role == "answers":
                    extras.answers.append(part)
            except InputError as error:
                extras.errors.append(error)
        return extras

    def _add_own(self, part: Part, role: str, facts: Part | None) -> None:
        """Add what a log or a golden set itself says of its queries and documents."""
        entries = read_run(part) if role == RUN else read_qrels(part)
        self.chunk_separator = self.chunk_separator or part.read_options.chunk_separator
        if entries.passage is not None:
            self.captions.columns.append(_PASSAGES[role](part))
        if facts:
            read_fields(facts)
            self.tables.append(facts)
            if (question := facts.chosen["question"]) != NO_FIELD:
                texts = Texts(part.name, facts.content.texts(0), facts.content.field(question))
                self.captions.rows.append(texts)

    def slicers(self, source: Source) -> dict[str, Any]:
        """Return what the queries can be sliced by, each as :func:`slices` takes it.

        The categories come first, and whatever follows ``RELEVANT`` is used only when asked for.
        """
        every: dict[str, Any] = {}
        orders: dict[str, tuple[bool, bool] | None] = {}  # of the categories
        ids = pd.Index(source.query_names)
        for part in self.tables:
            fields = _query_fields(part)
            if fields.index.name is None and len(fields) == len(ids) and source.gallery_size:
                if source.direction != "rows":
                    continue
                fields = fields.set_axis(ids)
            if not are_among(fields.index.astype(str), ids).any():
                if source.direction != "rows":
                    continue
                raise InputError(
                    f"{part.name} has none of the queries' ids ({preview_list(ids, 3)}). Give it "
                    "a column named query_id."
                )
            for name in map(str, fields):
                pairs = fields[name].rename("value").rename_axis("query").reset_index()
                values = pairs.drop_duplicates().set_index("query")["value"]
                # What two systems' logs differ in is no fact about the query.
                is_disputed = name in every and _differ(every[name], values)
                every.setdefault(name, values)
                orders[name] = (
                    None if is_disputed else orders.get(name, _categories(part).get(name))
                )
        categories = {name: order for name, order in orders.items() if order}
        slicers: dict[str, Any] = {CLASS: source} if source.query_classes() else {}
        for name in (*sorted(categories, key=categories.__getitem__), RELEVANT, *every):
            slicers.setdefault(name, None if name == RELEVANT else every[name])
        return slicers

    def are_in_corpus(self, ids: Column) -> Array:
        """Mark the documents that a corpus has, whole or in chunks."""
        is_known = np.zeros(len(ids), dtype=bool)
        wanted = pc.unique(ids).cast(pa.string())
        for known in (corpus.ids for corpus in self.corpora if corpus.ids is not None):
            forms = [known]
            if self.chunk_separator:
                halves = pc.split_pattern(known, self.chunk_separator, max_splits=1, reverse=True)
                forms.append(pc.list_element(halves, 0))
            for form in forms:  # the few are hashed, and the many passed over once
                met = form.filter(pc.is_in(form, wanted))
                is_known |= np.asarray(pc.is_in(ids.cast(pa.string()), pc.unique(met)))
        return is_known


def _corpus_of(part: Part, roles: Mapping[Part, str]) -> Corpus:
    """Where nothing else names the rows, a table of captions gives the pictures their order."""
    if not isinstance(part.content, Pictures):
        return read_texts(part)
    if any(role.endswith("_ids") or role in (RUN, "truth") for role in roles.values()):
        return part.content
    captions = (captioned_pictures(other) for other in roles if roles[other].endswith("texts"))
    sizes = set().union(*sizes_of(dict(roles)).values())
    for names in (pc.unique(column).to_pylist() for column in captions if column is not None):
        if len(names) in sizes:
            return part.content.in_order(names)
    return part.content


def _matched_facts(systems: Iterable[System]) -> dict[Part, Part | None]:
    """Return what each run and qrels says of the queries, under the ids by which the two meet."""
    facts: dict[Part, Part | None] = {}
    for system in systems:
        if {RUN, QRELS} <= system.by_role.keys():
            parts = system.by_role[RUN], system.by_role[QRELS]
            with suppress(InputError):  # the system reports that
                facts |= dict(zip(parts, (side.facts for side in matched(*parts)), strict=True))
    return facts


@once
def _query_fields(part: Part) -> pd.DataFrame:
    """Return the fields that say something of a query, and not of one system's answer."""
    fields = read_fields(part)
    chosen = [part.chosen.get(role) for role in ("question", "answer_score")]
    roles = ("text", "system", "answer_score")
    names = [
        name
        for name in map(str, fields)
        if name not in chosen and all(column_for(role, [name]) is None for role in roles)
    ]
    return fields[names].apply(_spelled_alike)


@once
def _categories(part: Part) -> dict[str, tuple[bool, bool]]:
    """Return the fields that sort queries into kinds. By their keys, the likeliest come first."""
    fields = _query_fields(part)
    is_a_log = "latency" in part.chosen  # whose many numbers are measurements of its system

    def is_category(name: str) -> bool:
        is_of_the_answer = any(fields_for(role, [name]) for role in ("answer", "answer_score"))
        is_latency = name == part.chosen.get("latency") or _TIMES.search(name)
        values = fields[name].dropna()
        if is_of_the_answer or is_latency:
            return False
        if values.dtype.kind in "iuf":
            return not is_a_log or bool((values % 1 == 0).all() and values.nunique() <= _FEW_KINDS)
        distinct = values.unique()
        are_few = len(distinct) <= max(len(values) / 2, _FEW_KINDS)
        return are_few and not is_prose(distinct[:_SAMPLE].tolist())

    def order(name: str) -> tuple[bool, bool]:
        return not fields_for("attribute", [name]), fields[name].dtype.kind in "iuf"

    return {name: order(name) for name in map(str, fields) if is_category(name)}


def _differ(first: "pd.Series[Any]", other: "pd.Series[Any]") -> bool:
    if not (first.index.is_unique and other.index.is_unique):
        return False
    both = pd.concat([first, other], axis=1, join="inner").dropna()
    return bool((both.iloc[:, 0] != both.iloc[:, 1]).mean() > 0.5)


def _spelled_alike(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return typed categories in their first spelling, so that "Billing " and "billing" are one."""
    if values.dtype.kind in "iuf" or values.isna().all():
        return values
    texts = values.str.strip()
    return texts.groupby(texts.str.casefold().to_numpy(), sort=False).transform("first")


def _has_fields(part: Part, role: str) -> bool:
    content = part.content
    if role != "query_texts" or not isinstance(content, Table):
        return False
    return content.width > 2 and headed(part, content).names is not None


def _passages(entries: Entries) -> Texts:
    """Return the text of each id, but for those that stand for several passages."""
    assert entries.passage is not None
    ids = entries.doc if entries.chunk is None else entries.chunk
    has_text = np.flatnonzero(np.asarray(pc.binary_length(entries.passage)) > 0)
    ids, texts = ids.take(has_text), entries.passage.take(has_text)
    number, text = factorize(ids)[1], factorize(texts)[1]
    first = np.unique(number, return_index=True)[1]
    is_mixed = np.zeros(len(first), dtype=bool)
    is_mixed[number[text != text[first][number]]] = True
    kept = first[~is_mixed]
    return Texts(entries.name, ids.take(kept).cast(pa.string()), texts.take(kept))


_PASSAGES = {
    RUN: once(lambda part: _passages(read_run(part))),
    QRELS: once(lambda part: _passages(read_qrels(part))),
}
