"""The measures as docs/measures.md states them, one query and one item at a time.

Nothing here comes from the package. A ranking is a list of grades, None where there is no
judgment; ``judged`` lists all the query's grades, retrieved or not.
"""

import math
from itertools import groupby, permutations, product

NAN = math.nan


def share(part, whole):
    return part / whole if whole else 0.0


def value(
    name,
    k,
    ranking,
    judged,
    gallery=False,
    recall="fraction",
    ap="relevant",
    gain="exponential",
    level=None,
):
    def relevant(grade):
        return grade is not None and (grade > 0 if level is None else grade >= level)

    def worth(grade):
        return 2**grade - 1 if gain == "exponential" else grade

    def dcg(grades):
        return sum(worth(g) / math.log2(i + 1) for i, g in enumerate(grades[:k], 1) if g > 0)

    grades = [max(grade or 0, 0) for grade in ranking]
    n = sum(map(relevant, judged))
    cut = math.inf if k is None else k
    places = min(cut, len(ranking)) if gallery else cut
    everywhere = [i for i, grade in enumerate(ranking, 1) if relevant(grade)]
    found = [i for i in everywhere if i <= cut]
    precisions = [c / i for c, i in enumerate(everywhere, 1)]
    top = precisions[: len(found)]

    if name == "Success" or (name == "Recall" and recall == "any"):
        return float(bool(found))
    if name == "Recall":
        return share(len(found), min(cut, n) if recall == "capped" else n)
    if name == "P":
        return share(len(found), places)
    if name == "F1":
        p, r = share(len(found), places), share(len(found), n)
        return share(2 * p * r, p + r)
    if name == "RR":
        return 1 / found[0] if found else 0.0
    if name == "AP" and ap == "first":
        wanted = min(cut, n)
        return NAN if len(everywhere) < wanted else share(sum(precisions[:wanted]), wanted)
    if name == "AP" and ap == "trapezoid":
        before = [c / (i - 1) if i > 1 else 1 for c, i in enumerate(found)]
        return share(sum(top) + sum(before), 2 * n)
    if name == "AP":
        return share(sum(top), {"relevant": n, "found": len(found), "capped": min(cut, n)}[ap])
    if name == "DCG":
        return dcg(grades)
    if name == "nDCG":
        return share(dcg(grades), dcg(sorted(judged, reverse=True)))
    if name == "ACG":
        return share(sum(grades[:k]), places)
    if name == "WAP":
        return share(sum(sum(grades[:i]) / i for i in found), len(found))
    if name == "Rprec":
        return share(sum(i <= n for i in everywhere), n)
    if name == "MAP@R":
        return share(sum(p for p, i in zip(precisions, everywhere, strict=True) if i <= n), n)
    if name == "INP":
        return NAN if len(everywhere) < n else share(n, max(everywhere, default=0))
    if name == "MeanRank":
        return everywhere[0] if everywhere else NAN
    if name == "Bpref":
        irrelevant = len(judged) - n
        above = [sum(g is not None and not relevant(g) for g in ranking[:i]) for i in everywhere]
        return share(sum(1 - share(min(a, n), min(irrelevant, n)) for a in above), n)
    if name == "RBP":
        return 0.2 * sum(0.8 ** (i - 1) for i in found)
    if name == "ERR(G=4)":
        stops = [(2**grade - 1) / 16 for grade in grades[:k]]
        return sum(s / i * math.prod(1 - t for t in stops[: i - 1]) for i, s in enumerate(stops, 1))
    if name == "Judged":
        return share(sum(g is not None for g in ranking[:k]), len(ranking[:k]))
    raise KeyError(name)


WITH_CUT = [
    "Recall",
    "Success",
    "P",
    "F1",
    "RR",
    "AP",
    "DCG",
    "nDCG",
    "ACG",
    "WAP",
    "RBP",
    "ERR(G=4)",
    "Judged",
]
WITHOUT_CUT = ["RR", "AP", "nDCG", "Rprec", "MAP@R", "INP", "MeanRank", "Bpref", "RBP"]


def all_measures(k):
    """Each measure's label, with its name and cut for :func:`value`."""
    return {f"{name}@{k}": (name, k) for name in WITH_CUT} | {
        name: (name, None) for name in WITHOUT_CUT
    }


def ranked(scores, grades):
    """The grades by descending score, ties in the given order."""
    return [grades[i] for i in sorted(range(len(scores)), key=lambda i: -scores[i])]


def every_order(scores, grades):
    """The grades by descending score, once for each order of the tied items."""
    pairs = sorted(zip(scores, grades, strict=True), key=lambda pair: -pair[0])
    groups = [
        [grade for _, grade in group] for _, group in groupby(pairs, key=lambda pair: pair[0])
    ]
    for arrangement in product(*map(permutations, groups)):
        yield [grade for group in arrangement for grade in group]
