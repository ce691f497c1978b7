"""Where a judging set stands: which grades count, what is left, and what they do to the scores."""

import hashlib
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..analysis.pooling import Change
from ..io.judgments import MODEL_LABELLED
from ..lazy import lazy
from ..statistics.intervals import Interval, mean_interval
from .sets import AUDIT, MODEL, REVIEW, JudgingSet


class Agreement(NamedTuple):
    pairs: int
    share: float
    interval: Interval
    kappa: float  # Cohen's; NaN if both gave only one and the same grade
    confusion: pd.DataFrame  # the user's grades down, the model's across


class JudgmentLog:
    def __init__(self, judging: JudgingSet) -> None:
        self.set = judging
        self.history = judging.history()
        self.by_people = self.history[self.history["source"] != MODEL]
        self.by_model = self.history[self.history["source"] == MODEL]

    @lazy
    def standing(self) -> pd.DataFrame:
        """By place, the latest grade of a person, or else of a model."""
        return _latest(pd.concat([self.by_model, self.by_people]))

    @property
    def newest(self) -> int:
        """The number of the last judgment. Whatever has a higher one came after this log."""
        return int(self.history["number"].to_numpy().max(initial=0))

    @property
    def model_labelled(self) -> int:
        return int((self.standing["source"] == MODEL).sum())

    def judgments(self) -> pd.DataFrame:
        standing = self.standing
        model = f"{MODEL_LABELLED}: " + standing["model"].fillna("").astype(str)
        source = model.where(standing["source"] == MODEL, "user")
        return self.set.pool.loc[standing.index].assign(grade=standing["grade"], source=source)

    def signed_judgments(self) -> pd.DataFrame:
        return self.judgments().assign(graded_by=self.standing["graded_by"])

    def remaining(self) -> pd.DataFrame:
        return self.set.pool.drop(self.standing.index)

    @lazy
    def _disputed(self) -> pd.DataFrame:
        """Each person's last grade of the pairs on which people differ."""
        graded = self.by_people.dropna(subset="grade")
        revised = graded.duplicated(["place", "judge", "source"], keep="last")
        graded = graded[~revised | graded["judge"].isna()]  # format 1 did not say who graded
        return graded[graded.groupby("place")["grade"].transform("nunique") > 1]

    def disagreements(self) -> pd.DataFrame:
        """Return a row for each grade of such a pair, which says whether it counts."""
        grades = self._disputed.sort_values(["place", "number"]).set_index("place")
        counts = grades["number"].isin(self.standing["number"])
        shown = grades[["graded_by", "grade"]].assign(counts=counts)
        return self.set.pool.join(shown, how="inner").reset_index(drop=True)

    def to_settle(self) -> list[int]:
        last = _latest(self._disputed)
        return self._skipped_last(last.index[last["source"] != REVIEW])

    def waiting(self) -> list[int]:
        """Return the pairs with no grade. A skipped one goes to the end."""
        return self._skipped_last(self.set.pool.index.difference(self.standing.index))

    def _skipped_last(self, places: "pd.Index[int]") -> list[int]:
        skips = self.by_people[self.by_people["grade"].isna()].groupby("place")["number"].max()
        return places[np.argsort(skips.reindex(places).fillna(0), kind="stable")].tolist()

    def to_audit(self) -> list[int]:
        """Return the model's pairs, in a random order that is fixed for the set."""
        seed = hashlib.sha256(self.set.id.encode()).digest()
        order = pd.Index(np.random.default_rng(list(seed)).permutation(len(self.set.pool)))
        return self._skipped_last(
            order[order.isin(self.standing.index[self.standing["source"] == MODEL])]
        )

    def agreement(self) -> Agreement | None:
        audited = _latest(self.history[self.history["source"] == AUDIT])["grade"]
        both = pd.DataFrame({"user": audited, "model": _latest(self.by_model)["grade"]}).dropna()
        if both.empty:
            return None
        grades = [step.grade for step in self.set.scale]
        table = pd.crosstab(both["user"], both["model"]).reindex(
            grades, columns=grades, fill_value=0
        )
        same = (both["user"] == both["model"]).to_numpy(float)
        by_chance = float(table.sum(axis=1) @ table.sum()) / len(both) ** 2
        kappa = (same.mean() - by_chance) / (1 - by_chance) if by_chance < 1 else math.nan
        return Agreement(len(both), same.mean(), mean_interval(same, True), kappa, table)

    def scores(self, label: str) -> Change:
        return self.set.pooled_runs.change(label, self.judgments())


def _latest(history: pd.DataFrame) -> pd.DataFrame:
    graded = history.dropna(subset="grade")
    return graded.drop_duplicates("place", keep="last").set_index("place").sort_index()
