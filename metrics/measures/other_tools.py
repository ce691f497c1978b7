"""Other tools' names for measures: what each means here, and where that tool computes otherwise."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..errors import InputError
from ..notes import Note, Remedy
from ..ragged import Array
from .definitions import Formula
from .view import HitsView


@dataclass(frozen=True)
class Caveat:
    """How the other tool differs. It is said only where ``theirs`` gives another value."""

    note: Note
    theirs: Formula | None = None  # without one, it is always said


@dataclass(frozen=True)
class Spelling:
    ours: str  # with \1 for the pattern's group
    caveat: Caveat | None = None
    conventions: Mapping[str, str] = field(default_factory=dict)  # unless its brackets say others


def _graded_rbp(view: HitsView, k: Array, p: float) -> Array:
    return (1 - p) * view.relevant.total(k, lambda position: p ** (position - 1), lambda g: g)


_COUNTED_HITS = Caveat(
    Note(
        "this is Success, as in link prediction. ranx counts the relevant items in the top k "
        "instead, which gives more here: k times P@k."
    ),
    lambda view, k: view.relevant.count(k),
)
_RANX_RBP = Caveat(
    Note("each relevant item counts 1. ranx counts its grade, which gives other values here."),
    _graded_rbp,
)
_TREC_RBP = Caveat(
    Note(
        "p is 0.8, and each relevant item counts 1. trec_eval 10 has p = 0.9 and scales the "
        "grades to between 0 and 1; where all grades are 0 or 1, that is RBP(p=0.9)."
    )
)

_K = r"[@_.-]?(\d+)"

# By pattern, which must fit the whole name without its brackets. The first that fits is taken.
SPELLINGS = {
    # trec_eval
    rf"ndcg_cut{_K}": Spelling(r"nDCG@\1", conventions={"gain": "linear"}),
    rf"map_cut{_K}": Spelling(r"AP@\1", conventions={"ap": "relevant"}),
    rf"relative_P{_K}": Spelling(r"Recall(recall=capped)@\1"),
    r"(?-i:rbp)": Spelling("RBP", _TREC_RBP),
    # ranx
    r"rbp\.(\d+)": Spelling(r"RBP(p=0.\1)", _RANX_RBP),
    r"(n?dcg)_burges(@.*)?": Spelling(r"\1(gain=exponential)\2"),
    rf"hits{_K}": Spelling(r"Success@\1", _COUNTED_HITS),
    # BEIR
    rf"R_cap(?:_at)?{_K}": Spelling(r"Recall(recall=capped)@\1"),
    # MTEB
    r"ndcg_at_(\d+)": Spelling(r"nDCG@\1", conventions={"gain": "linear"}),
    r"map_at_(\d+)": Spelling(r"AP@\1", conventions={"ap": "relevant"}),
    r"recall_at_(\d+)": Spelling(r"Recall@\1", conventions={"recall": "fraction"}),
    r"(\w+)_at_(\d+)": Spelling(r"\1@\2"),
}

# Names that ask for more than one measure, or for what no measure does here, and what to write.
_REFUSED: dict[str, Callable[[re.Match[str]], Note]] = {
    r"(\w+)\.(\d+(?:,\d+)+)": lambda match: Note(
        "Ask for each K on its own: ", ", ".join(f"{match[1]}_{k}" for k in match[2].split(","))
    ),
    r"rbp\.p=(.*)": lambda match: Note(
        f"Write RBP(p={match[1]}), which counts each relevant item as 1 whatever its grade"
    ),
    r"ndcg\.\d+=.*|.*\bgains\s*=.*": lambda match: Note(
        "Put those gains in the judgments as grades, and write nDCG(gain=linear)"
    ),
    r".*\bjudged_only\s*=\s*(true|false).*": lambda match: Note(
        "Unjudged documents are kept or dropped for all measures at once. Leave judged_only "
        "out, and ",
        Remedy("unjudged", "drop" if match[1].lower() == "true" else "keep"),
    ),
}

# ir_measures' arguments, as conventions
_ARGUMENTS = {"rel": "level", "dcg": "gain"}
_GAINS = {"log2": "linear", "exp-log2": "exponential"}


def translated(label: str) -> tuple[str, str | None]:
    """Return the name in our spelling, and the pattern in ``SPELLINGS`` that it fitted, if any."""
    label = label.strip()
    for pattern, advice in _REFUSED.items():
        if match := re.fullmatch(pattern, label, re.IGNORECASE):
            raise InputError(f"{label} cannot be used as it is. ", advice(match), ".")
    label = re.sub(r"-l(\d+)$", r"(level=\1)", label)  # ranx's way to give a level
    brackets = "".join(re.findall(r"\(.*?\)", label))
    name = re.sub(r"\(.*?\)", "", label).strip()
    for pattern, spelling in SPELLINGS.items():
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            return match.expand(spelling.ours) + brackets, pattern
    return label, None


def translated_argument(key: str, value: str) -> tuple[str, str]:
    return _ARGUMENTS.get(key, key), _GAINS.get(value, value) if key == "dcg" else value
