"""What suits a source: the measures that its users expect, and the conventions worth offering."""

from collections.abc import Sequence
from typing import Any

from ..conventions import SWITCHES, Conventions, is_for_neighbours
from ..io.formats import grades
from ..sources.base import Source
from ..sources.features import Features
from ..sources.gallery import GallerySource
from ..sources.ranked_ids import RankedIds
from ..sources.run import Run

DEFAULT_KS = (1, 5, 10)
_HASHING_KS = (10, 100)
_SMALL_GALLERY = 12
_USUAL_FOLDS = 5
_MOST_LEVELS = 5
_LARGE_CELLS = 5_000_000


def usual_ks(source: Source) -> tuple[int, ...]:
    ks = _HASHING_KS if source.default_preset == "hashing" else DEFAULT_KS
    most = _most_results(source)
    if source.default_preset == "ann":
        ks, most = (1, 10, 100), min(source.listed_neighbours, source.longest)
    return tuple(dict.fromkeys(min(k, most or k) for k in ks))


def _is_bare_grades(source: Source) -> bool:
    """Such a ranking is all that there is to find."""
    return isinstance(source, Run) and source.form == grades.FORM


def _most_results(source: Source) -> int | None:
    """Return the K past which nothing is left to find, where that is known."""
    if _is_bare_grades(source):
        return source.longest
    size = source.gallery_size
    if size and size <= _SMALL_GALLERY and source.default_preset == "image-text":
        return min(size, len(source.query_ids))  # it is searched from both sides
    return size and max(size - source.searches_itself, 1)


def usual_measures(source: Source, ks: Sequence[int], preset: str | None) -> list[str]:
    def at_each_k(*names: str) -> list[str]:
        return [f"{name}@{k}" for name in names for k in ks]

    if is_for_neighbours(preset or source.default_preset):
        return at_each_k("Recall")
    if _is_bare_grades(source):
        return [*at_each_k("Recall", "P"), "MRR", "AP", *at_each_k("nDCG")]
    if isinstance(source, Run):
        # Judgments on the results know nothing of what was missed, which Recall would need.
        first = "Success" if source.qrels.of_results else "Recall"
        return [*at_each_k(first), "MRR", *at_each_k("nDCG")]
    if isinstance(source, GallerySource) and source.has_labels:
        labels = ["mAP", *at_each_k("mAP", "P", "Recall", "Success")]
    elif isinstance(source, Features):
        labels = [*at_each_k("Recall"), "MedianRank", "MeanRank", "mAP"]
    else:
        labels = [*at_each_k("Recall"), "MedianRank", "MeanRank"]
    if isinstance(source, RankedIds):
        # A list that is cut short has no mAP over the whole gallery, and may lack a first hit.
        return [label for label in labels if "@" in label]
    return labels


def has_rsum(source: Source) -> bool:
    return source.default_preset == "image-text" and usual_ks(source) == DEFAULT_KS


def graded_measures(source: Source, ks: Sequence[int], conventions: Conventions) -> list[str]:
    """Return what papers add where items have several labels, and the shared ones are a grade."""
    if not source.has_labels or len(source.grades) < 2:
        return []
    names = ("nDCG", "ACG") if conventions.ties == "expected" else ("nDCG", "ACG", "WAP")
    return [f"{name}@{max(ks)}" for name in names]


def leading_measure(source: Source, ks: Sequence[int], labels: Sequence[str]) -> str:
    """Return the one among some measures that the source's users would name first."""
    usual = None
    if isinstance(source, Run):
        has_flags = source.qrels.of_results and len(source.grades) <= 1
        has_flags = has_flags and not _is_bare_grades(source)
        usual = f"{'Success' if has_flags else 'nDCG'}@{max(ks)}"
    elif source.default_preset == "hashing" and tuple(ks) != usual_ks(source):
        usual = f"mAP@{max(ks)}"  # whoever types an R is after a paper's mAP@R
    return usual if usual and usual in labels else labels[0]


def switch_values(source: Source) -> dict[str, list[Any]]:
    """Return the values of each convention that have a meaning for a source."""
    values = _all_values("ties", "gain", "recall", "ap", "empty", "nohit", "precision")
    if len(source.grades) > 1:
        values["level"] = [None, *source.grades[1:_MOST_LEVELS].tolist()]
    if isinstance(source, Run):
        values |= _all_values("missing", "unjudged", "identical")
        if source.has_negative_grades:
            values |= _all_values("negative")
    if isinstance(source, GallerySource):
        values |= _gallery_values(source)
        if source.gallery.ids is None:
            values["ties"].remove("id")
    if isinstance(source, RankedIds):
        del values["ties"], values["precision"]
    return values


def _gallery_values(source: GallerySource) -> dict[str, list[Any]]:
    applies = {
        "identical": source.may_hold_queries,
        "cameras": source.has_cameras,
        "neighbours": source.listed_neighbours > 0,
        "unjudged": source.has_junk,
        "negative": source.has_junk,
        "average": source.has_labels,
    }
    values = _all_values(*(key for key in applies if applies[key]))
    if source.fold_problem(_USUAL_FOLDS) is None:
        values["folds"] = [1, _USUAL_FOLDS]
    return values


def _all_values(*keys: str) -> dict[str, list[Any]]:
    return {key: list(SWITCHES[key].meanings) for key in keys}


def is_large(source: Source) -> bool:
    """Return whether ranking it several times over would keep a user waiting."""
    return len(source.query_ids) * source.longest > _LARGE_CELLS
