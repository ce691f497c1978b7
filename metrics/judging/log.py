"""Where a judging set stands: which grades count, what is left, and what they do to the scores."""

import hashlib
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..io.judgments import MODEL_LABELLED
from ..lazy import lazy
from ..statistics.intervals import Interval, mean_interval
from .sets import AUDIT, MODEL, JudgingSet


class Agreement(NamedTuple):
    pairs: int
    share: float
    interval: Interval
    kappa: float  # Cohen's; NaN if both gave only one and the same grade
    confusion: pd.DataFrame  # the user's grades down, the model's across


class JudgmentLog:
    def __init__(self, judging: JudgingSet) -> None:
        self.set, self.history = judging, judging.history()
        self.by_people = self.history[self.history["source"] != MODEL]
        self.by_model = self.history[self.history["source"] == MODEL]

    @lazy
    def standing(self) -> pd.DataFrame:
        """By place, the latest grade of a person, or else of a model."""
        return _latest(pd.concat([self.by_model, self.by_people]))

    @property
    def model_labelled(self) -> int:
        return int((self.standing["source"] == MODEL).sum())

    def judgments(self) -> pd.DataFrame:
        standing = self.standing
        model = f"{MODEL_LABELLED}: " + standing["model"].fillna("").astype(str)
        source = model.where(standing["source"] == MODEL, "user")
        return self.set.pool.loc[standing.index].assign(grade=standing["grade"], source=source)

    def waiting(self) -> list[int]:
        """The pairs with no grade. A skipped one goes to the end."""
        return self._skipped_last(self.set.pool.index.difference(self.standing.index))

    def _skipped_last(self, places: "pd.Index[int]") -> list[int]:
        skips = self.by_people[self.by_people["grade"].isna()].groupby("place")["number"].max()
        return places[np.argsort(skips.reindex(places).fillna(0), kind="stable")].tolist()

    def to_audit(self) -> list[int]:
        """The model's pairs, in a random order that is fixed for the set."""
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

    def scores(self, label: str) -> pd.DataFrame:
        """Each system before and after, and the share of its list that is judged now."""
        pooled_runs = self.set.pooled_runs
        after = pooled_runs.means([label, f"Judged@{pooled_runs.depth}"], self.judgments())
        columns = {"before": pooled_runs.means([label])[label], "after": after[label]}
        return pd.DataFrame(columns | {"judged": after.iloc[:, 1]}).reset_index()

    def measures(self) -> list[str]:
        """Some that the stored lists are deep enough for."""
        depth = self.set.pooled_runs.depth
        cuts = dict.fromkeys([min(depth, 10), depth, min(depth, 5), 1])
        return [f"{name}@{k}" for k in cuts for name in ("nDCG", "Recall", "P", "RR", "AP")]


def _latest(history: pd.DataFrame) -> pd.DataFrame:
    graded = history.dropna(subset="grade")
    return graded.drop_duplicates("place", keep="last").set_index("place").sort_index()
