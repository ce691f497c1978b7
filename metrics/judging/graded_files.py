"""A pool that comes back graded: what is checked, and how a set takes it in."""

import hashlib
from itertools import chain, count

import numpy as np
import pandas as pd

from ..analysis.pooling import PAIR, PooledRuns, frame_of
from ..errors import InputError
from ..formatting import pluralize, quoted
from ..ids import are_among
from ..io.judgments import MODEL_LABELLED, no_common_query, read_judgments
from ..io.parts import Part
from .log import JudgmentLog
from .people import LONGEST_NAME, enrol
from .scale import scale_to, spelled
from .sets import USER


def checked_grades(part: Part, pooled_runs: PooledRuns) -> pd.DataFrame:
    """Return the graded pairs of a file, if its grades are on the scale and its ids unharmed."""
    graded = frame_of(read_judgments(part)).dropna(subset="doc_id")
    scale = scale_to(pooled_runs.top_grade)
    allowed = np.union1d([step.grade for step in scale], pooled_runs.qrels["grade"])
    matches = np.isclose(graded["grade"].to_numpy()[:, None], allowed)  # the form rounds them
    if len(odd := graded[~matches.any(axis=1)]):
        raise InputError(
            f"{part.name} gives {_first_pair(odd)} a grade of {odd['grade'].iloc[0]:g}. The grades "
            f"are {spelled(scale)}. Correct {pluralize(len(odd), 'grade')}, and add the file again."
        )
    for side in PAIR:
        known = pd.concat([pooled_runs.tops[side], pooled_runs.qrels[side]]).dropna()
        _check_ids(part.name, graded[side], known.drop_duplicates(ignore_index=True))
    queries = pd.concat([pooled_runs.tops["query_id"], pooled_runs.qrels["query_id"]])
    if not are_among(graded["query_id"], queries).any():
        raise no_common_query(part.name, graded["query_id"].unique(), queries.unique())
    return graded.assign(grade=allowed[matches.argmax(axis=1)])


def take_grades(log: JudgmentLog, part: Part) -> str:
    """Add all of a file's new grades to the set, or none. Returns what was done."""
    judging = log.set
    graded = checked_grades(part, judging.pooled_runs)
    held = judging.pooled_runs.qrels_with(log.judgments())
    new = not_among(graded, held).merge(judging.pool.reset_index(names="place"), "left", PAIR)
    if len(foreign := new[new["place"].isna()]):
        raise InputError(
            f"{part.name} grades {pluralize(len(foreign), 'pair')} that this set does not hold, "
            f"such as {_first_pair(foreign)}. Is it another set's, or did a spreadsheet change "
            "its ids?"
        )
    if len(new) and any(MODEL_LABELLED in note for note in read_judgments(part).notes):
        raise InputError(
            f"{part.name} has {MODEL_LABELLED} grades, which this set would take for a person's. "
            "Remove those rows, or add the file to the runs."
        )
    # Copies of one form share their name, so a judge is known by the grades that they gave.
    listed = graded.sort_values(PAIR).to_csv(index=False)
    judge = f"file:{hashlib.sha256(listed.encode()).hexdigest()}"
    if (log.history["judge"] == judge).any():
        return f"{part.name} adds no grade, as the set has taken these before."
    if len(new):
        with judging.stored() as database:
            enrol(database, judging, judge, _unlike(part.name, set(log.history["graded_by"])))
            grades = zip(new["place"].tolist(), new["grade"].tolist(), strict=True)
            judging.append(database, grades, source=USER, judge=judge)
    said = f"{part.name} adds {pluralize(len(new), 'grade')}"
    if disputed := int(new["place"].isin(log.by_people.dropna(subset="grade")["place"]).sum()):
        said += (
            f". On {pluralize(disputed, 'pair')} it differs from another judge: see Disagreements"
        )
    if same := len(graded) - len(new):
        said += f". The set had {same:,} of its grades already"
    return f"{said}."


def _unlike(name: str, taken: set[str]) -> str:
    name = name[-(LONGEST_NAME - 6) :]  # with room for a number
    numbered = (f"{name} ({number})" for number in count(2))
    return next(free for free in chain([name], numbered) if free not in taken)


def not_among(judgments: pd.DataFrame, qrels: pd.DataFrame) -> pd.DataFrame:
    """Return the judgments of pairs that the qrels lack, or grade differently."""
    known = judgments[PAIR].merge(qrels, "left", PAIR)["grade"].to_numpy(float)
    return judgments[~np.isclose(judgments["grade"].to_numpy(float), known)]


def latest_of(judgments: list[pd.DataFrame]) -> pd.DataFrame:
    """Return each pair once, with its grade from the last table that has it."""
    return pd.concat(judgments).drop_duplicates(PAIR, keep="last", ignore_index=True)


def _check_ids(name: str, ids: "pd.Series[str]", known: "pd.Series[str]") -> None:
    """A spreadsheet reads an id such as 007 or 1e5 as a number, and keeps 15 digits of it."""
    strange = _as_numbers(ids[~ids.isin(known)].drop_duplicates())
    if strange.empty:
        return
    both = strange.merge(_as_numbers(known), on="number")
    changed = both[both["id_x"].str.len() != both["id_y"].str.len()]
    if len(changed):
        now, before = map(quoted, changed.iloc[0][["id_x", "id_y"]])
        raise InputError(
            f"{name} has the id {now} where the runs have {before}: a spreadsheet took it for a "
            "number. Grade the pool as an Excel file, which keeps ids as they are."
        )


def _as_numbers(ids: "pd.Series[str]") -> pd.DataFrame:
    numbers = pd.to_numeric(ids, errors="coerce").dropna()
    digits = numbers.astype(float).map("{:.15g}".format).astype(str)
    return pd.DataFrame({"id": ids[numbers.index].astype(str), "number": digits})


def _first_pair(table: pd.DataFrame) -> str:
    query, doc = map(quoted, table.iloc[0][PAIR])
    return f"the query {query} and the document {doc}"
