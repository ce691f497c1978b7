"""The choices on which evaluation tools differ, and the presets that bundle them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from .errors import InputError
from .formatting import nearest, one_of, quoted


@dataclass(frozen=True)
class Conventions:
    """One value for each switch. The defaults are the ``rag`` preset."""

    ties: str = "index"
    gain: str = "exponential"
    recall: str = "fraction"
    ap: str = "relevant"
    empty: str = "skip"
    nohit: str = "zero"
    missing: str = "zero"
    level: float | None = None
    unjudged: str = "keep"
    negative: str = "judged"
    precision: str = "full"
    identical: str = "keep"
    cameras: str = "keep"
    folds: int = 1
    average: str = "queries"
    neighbours: str = "all"

    def changed(self, changes: Mapping[str, object]) -> "Conventions":
        """Return these conventions with some switches set, each given as a value or as its text."""
        return replace(self, **{key: _parsed(key, value) for key, value in changes.items()})

    def spelled(self) -> dict[str, str]:
        return {field.name: spell(getattr(self, field.name)) for field in fields(self)}

    def of_ranking(self) -> "Conventions":
        """Return only what changes the ranked lists.

        Conventions that agree here can share their hits.
        """
        return Conventions(
            ties="id" if self.ties == "id" else "index",
            unjudged=self.unjudged,
            negative=self.negative,
            precision=self.precision,
            identical=self.identical,
            cameras=self.cameras,
            folds=self.folds,
            neighbours=self.neighbours,
        )


@dataclass(frozen=True)
class Switch:
    title: str
    question: str
    meanings: Mapping[str, str]  # by value; empty where the value is a number


SWITCHES = {
    "ties": Switch(
        "Order of ties",
        "The order of items with equal scores",
        {
            "index": "lower gallery index first; in a run, the rank column, then file order",
            "id": "id descending, as text",
            "expected": "the exact mean over all their orders",
            "best": "the order that gives the best value",
            "worst": "the order that gives the worst value",
        },
    ),
    "gain": Switch(
        "Gain of a grade",
        "What a grade g is worth in DCG and nDCG",
        {"exponential": "2^g − 1", "linear": "g itself"},
    ),
    "recall": Switch(
        "Recall counts",
        "What Recall@K counts",
        {
            "fraction": "the share of the relevant items that are in the top K",
            "any": "1 if any relevant item is in the top K",
            "capped": "relevant items in the top K, over K or all relevant items if fewer",
        },
    ),
    "ap": Switch(
        "Kind of AP",
        "What the sum of precisions in AP is divided by",
        {
            "relevant": "divided by all relevant items",
            "found": "divided by the relevant items in the top K",
            "capped": "divided by K, or by all relevant items if fewer",
            "first": "the mean precision at the first K relevant items, wherever they lie",
            "trapezoid": "the mean of the precision before and at each relevant item",
        },
    ),
    "empty": Switch(
        "Queries with nothing relevant",
        "A query with no relevant item",
        {"skip": "is left out", "zero": "counts as 0"},
    ),
    "nohit": Switch(
        "Queries with no hit",
        "With ap=found, a query with nothing relevant in the top K",
        {"zero": "counts as 0", "skip": "is left out"},
    ),
    "missing": Switch(
        "Missing queries",
        "A judged query that the run lacks",
        {"zero": "counts as 0", "skip": "is left out"},
    ),
    "level": Switch(
        "Lowest relevant grade",
        "The lowest grade that counts as relevant (any: every grade above 0)",
        {},
    ),
    "unjudged": Switch(
        "Unjudged documents",
        "Documents with no judgment",
        {"keep": "stay, as not relevant", "drop": "are removed before the cut"},
    ),
    "negative": Switch(
        "Negative grades",
        "A negative grade, or the gallery label -1, for Bpref, Judged and unjudged=drop",
        {"judged": "is judged not relevant", "unjudged": "is no judgment"},
    ),
    "precision": Switch(
        "Precision of scores",
        "How scores are compared",
        {"full": "as given", "single": "as 32-bit floats"},
    ),
    "identical": Switch(
        "The query itself",
        "The query itself among its results",
        {
            "keep": "stays",
            "drop": "is removed from the ranking and from the relevant items",
            "hide": "is removed from the ranking only",
        },
    ),
    "cameras": Switch(
        "Same-camera matches",
        "Items with the query's label and camera",
        {"keep": "stay", "drop": "are removed"},
    ),
    "folds": Switch(
        "Folds", "Consecutive equal parts to evaluate apart and average (COCO 1K is 5)", {}
    ),
    "average": Switch(
        "Mean over",
        "What counts equally in a mean",
        {"queries": "each query", "classes": "each class"},
    ),
    "neighbours": Switch(
        "Relevant neighbours",
        "Which of the items that the ground truth lists are relevant",
        {"all": "all of them", "first": "at a cut K, the first K, and any as near as the K-th"},
    ),
}

# The values whose own spelling would tell a reader too little.
_VALUE_WORDS = {
    "ties": {"index": "as given", "id": "by id", "expected": "averaged"},
    "recall": {"fraction": "the share found", "any": "any hit", "capped": "hits, out of K at most"},
    "ap": {
        "relevant": "over all relevant",
        "found": "over those found",
        "capped": "over K at most",
        "first": "of the first K hits",
    },
    "identical": {"hide": "hidden"},
    "neighbours": {"first": "the first K"},
}
_FATES = {"skip": "left out", "zero": "count as 0", "keep": "kept", "drop": "removed"}


def value_in_words(key: str, value: str) -> str:
    return (_FATES | _VALUE_WORDS.get(key, {})).get(value, value)


def in_words(key: str, value: str) -> str:
    """``in_words("nohit", "skip")`` is "Queries with no hit: left out"."""
    return f"{SWITCHES[key].title}: {value_in_words(key, value)}"


@dataclass(frozen=True)
class Preset:
    purpose: str
    conventions: Conventions
    follows_tool: bool = False  # so it does not adapt to the data, as that tool would not


_TREC_EVAL = Conventions(
    ties="id", precision="single", gain="linear", empty="zero", missing="skip", negative="unjudged"
)

PRESETS = {
    "rag": Preset("the base; the default for runs", Conventions()),
    "image-text": Preset("CLIP-style papers; the default for pairs", Conventions(recall="any")),
    "hashing": Preset(
        "deep hashing papers; the default for labels", Conventions(ap="found", empty="zero")
    ),
    "trec_eval": Preset("trec_eval 9 and pytrec_eval", _TREC_EVAL, follows_tool=True),
    "beir": Preset("BEIR's evaluation", replace(_TREC_EVAL, identical="hide"), follows_tool=True),
    "metric-learning": Preset("metric learning papers", Conventions(recall="any")),
    "reid": Preset(
        "re-identification; the default with camera ids",
        Conventions(recall="any", cameras="drop"),
    ),
    "ann": Preset(
        "nearest-neighbour search: the top K against the K exact neighbours",
        Conventions(neighbours="first"),
    ),
}


def is_for_neighbours(preset: str | None) -> bool:
    """Such a preset has one direction, and Recall as its one usual measure."""
    return preset is not None and PRESETS[preset_named(preset)].conventions.neighbours == "first"


def spell(value: object) -> str:
    """Return a switch's value as ``--set`` takes it."""
    if value is None:
        return "any"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def preset_named(name: str) -> str:
    known = {key.replace("_", "-"): key for key in PRESETS}
    try:
        return known[str(name).lower().replace("_", "-")]
    except KeyError:
        raise InputError(
            f"There is no preset {quoted(name)}. Choose {one_of(list(PRESETS))}."
        ) from None


def _parsed(key: str, value: object) -> Any:
    if key not in SWITCHES:
        known = one_of(nearest(key, SWITCHES) or list(SWITCHES))
        raise InputError(f"There is no convention {quoted(key)}. Did you mean {known}?")
    text = spell(value).strip().lower()
    if key == "level":
        return None if text == "any" else _above_zero(key, text)
    if key == "folds":
        if not _above_zero(key, text).is_integer():
            raise InputError(f"folds must be a whole number, not {quoted(value)}.")
        return int(float(text))
    values = list(SWITCHES[key].meanings)
    if text not in values:
        raise InputError(f"{key} must be {one_of(values)}, not {quoted(value)}.")
    return text


def _above_zero(key: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"{key} must be a number above 0, not {quoted(text)}.")
    return number
