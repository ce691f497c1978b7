"""Plain functions for ranked documents and judgments, under fixed conventions.

A ranking is a list of ids, the best first, or ``{id: score}``. A repeated id counts once, at its
first place. One query's qrels are ``{id: grade}``, or a collection of the relevant ids.
"""

from typing import Any

from .conventions import PRESETS
from .engine import evaluation
from .io.matching import NoCommonQueryError
from .io.objects import Data, by_query, plain
from .io.opening import part_of
from .io.runs import read_run
from .measures.names import checked_k, parse_measure
from .measures.view import HitsView
from .sources.one_query import plain_hits
from .sources.run import Run

__all__ = ["evaluate", "mrr", "ndcg_at_k", "recall_at_k"]

_FIXED: dict[str, Any] = {"missing": "skip", "empty": "skip", "identical": "keep"}


def recall_at_k(ranking: Data, qrels: Data, k: int) -> float | None:
    """Return the share of the relevant documents that is in the top k; None if nothing is relevant.

    >>> recall_at_k(["a", "b", "c"], {"b": 1, "z": 2}, 2)
    0.5
    """
    return _for_one_query(ranking, qrels, f"Recall@{checked_k(k)}")


def mrr(ranking: Data, qrels: Data) -> float:
    """Return 1 over the position of the first relevant document in the list, or else 0.0.

    >>> mrr(["x", "x", "a"], {"a": 1})
    0.5
    """
    return _for_one_query(ranking, qrels, "RR") or 0.0


def ndcg_at_k(ranking: Data, qrels: Data, k: int) -> float | None:
    """Return nDCG with the gain 2^g − 1 and the ideal of all judgments; None if none is relevant.

    >>> ndcg_at_k(["b", "a"], {"a": 1, "b": 3}, 2)
    1.0
    """
    return _for_one_query(ranking, qrels, f"nDCG@{checked_k(k)}")


def evaluate(runs: Data, qrels: Data, k: int) -> dict[str, float]:
    """Return the mean Recall@k, MRR and nDCG@k of ``{query: ranking}`` against ``{query: qrels}``.

    They are means over the run's own queries. One with no relevant document is skipped, and if all
    are, the means are 0.0.

    >>> evaluate({"q1": ["a"], "q2": ["b"]}, {"q1": {"a": 1}}, 1)
    {'recall': 1.0, 'mrr': 1.0, 'ndcg': 1.0, 'queries': 1, 'skipped': 1}
    """
    labels = {"recall": f"Recall@{checked_k(k)}", "mrr": "RR", "ndcg": f"nDCG@{checked_k(k)}"}
    run = part_of(plain(by_query(runs), "runs"), "runs")
    try:
        result = evaluation.evaluate(Run(run, qrels), labels.values(), **_FIXED)
    except NoCommonQueryError:
        return dict.fromkeys(labels, 0.0) | {"queries": 0, "skipped": len(read_run(run).queries)}
    means = {key: result.means[label] if result.queries else 0.0 for key, label in labels.items()}
    return means | {"queries": result.queries, "skipped": len(result.skipped)}


def _for_one_query(ranking: Data, qrels: Data, label: str) -> float | None:
    if hits := plain_hits(ranking, qrels):
        view = HitsView(hits, PRESETS[Run.default_preset].conventions)
        measure = parse_measure(label)
        has_relevant = hits.judgments.grade[0] > 0  # the best grade comes first
        return float(measure.definition.formula(view, measure.cut)[0, 0]) if has_relevant else None
    result = evaluation.evaluate(Run({"": ranking}, {"": qrels}), [label])
    return result.means[label] if result.queries else None
