"""The hits of one query given in plain Python. Making a Run of it would take ten times as long."""

from collections import Counter
from typing import Any

import numpy as np

from ..ranking.hits import Hits, Judgments, TieGroups

_MOST_RESULTS = 2000  # past this, a Run is as quick
_EXACT = 2**53


def plain_hits(ranking: Any, qrels: Any) -> Hits | None:
    """Return one query's hits, with ties in the order given.

    None for all that needs a reader, or a message.
    """
    if type(qrels) in (list, tuple, set, frozenset) and _are_ids(qrels):
        qrels = dict.fromkeys(qrels, 1)
    if type(ranking) is dict and _are_numbers(ranking):
        ranking = sorted(ranking, key=ranking.__getitem__, reverse=True)
    if not (type(ranking) in (list, tuple) and _are_ids(ranking)):
        return None
    if not (type(qrels) is dict and _are_ids(qrels) and _are_numbers(qrels)):
        return None
    if type(ranking[0]) is not type(next(iter(qrels))):  # 7 and "7" are one id
        return None

    docs = dict.fromkeys(ranking)
    hits = [(above, qrels[doc]) for above, doc in enumerate(docs) if doc in qrels]
    above = np.array([above for above, _ in hits], dtype=np.int64)
    grade = np.array([grade for _, grade in hits], dtype=np.float64)
    levels, counts = zip(*sorted(Counter(qrels.values()).items(), reverse=True), strict=True)
    offsets = np.array([0, len(hits)])
    ones = np.ones_like(above)
    judgments = Judgments(np.array([0, len(levels)]), np.array(levels, float), np.array(counts))
    ties = TieGroups(offsets, above, ones, ones)
    return Hits(offsets, above + 1, grade, ties, np.array([len(docs)]), judgments, False)


def _are_ids(ids: Any) -> bool:
    return 0 < len(ids) <= _MOST_RESULTS and set(map(type, ids)) in ({str}, {int}) and "" not in ids


def _are_numbers(by_id: dict[Any, Any]) -> bool:
    values = by_id.values()
    plain = set(map(type, values)) <= {int, float}
    return plain and all(-_EXACT < value < _EXACT for value in values)
