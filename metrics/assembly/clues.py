"""What a part's name and content suggest about it, before it is read in any role."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..errors import InputError
from ..ragged import Array
from ..reading.grid import Grid, read_grid
from ..reading.labels import read_labels
from ..reading.parts import Part, once
from ..reading.table import Table

_WORDS = {
    "side": {
        "query": "q query queries te test tst probe row rows",
        "gallery": "r d g re db database retrieval gallery tr trn train base corpus doc docs col cols column columns",
    },
    "kind": {
        "cameras": "cam cams camid camids camera cameras",
        "labels": "l y label labels lab class classes pid pids target targets",
        "truth": "truth gt groundtruth pairs qrel qrels neighbors neighbours positives gold relevant relevance judgments judgements",
        "ids": "id ids names filenames",
        "vectors": "f b feat feats feature features hash binary code codes emb embs embedding embeddings vectors bit bits",
        "scores": "sim sims similarity similarities score scores dist distmat distances logits run runs predictions",
    },
    "modality": {
        "image": "i img imgs image images video videos",
        "text": "t txt text texts caption captions cap caps",
    },
}
_MEANINGS = {
    aspect: {word: meaning for meaning, words in by_meaning.items() for word in words.split()}
    for aspect, by_meaning in _WORDS.items()
}
_EXTENSIONS = re.compile(
    r"(\.(npy|npz|mat|h5|hdf5|safetensors|[fi]vecs|parquet|csv|tsv|txt|xlsx|jsonl?|run|trec|res|gz|zip))+(?=$|[: ])",
    re.I,
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


@dataclass(frozen=True)
class Clues:
    side: str | None
    kind: str | None
    modality: str | None
    rest: tuple[str, ...]  # the words that say none of these, such as "64" or "vit"


def stem(name: str) -> str:
    return _EXTENSIONS.sub("", name)


def words_of(name: str) -> list[str]:
    words = []
    for piece in re.split(r"[\W_]+", name):
        # Qi, Dt, qF, rB: a side and a kind, a letter each.
        letters = re.fullmatch(r"([qrd])([itlfb])", piece, re.I)
        words += letters.groups() if letters else _WORD.findall(piece)
    return [word.lower() for word in words]


@once
def clues_of(part: Part) -> Clues:
    *folders, last = re.split(r"[/\\]", stem(part.file))
    scopes = [words_of(re.split(r"[/\\]", stem(part.member))[-1]), words_of(last)]
    is_bundled = bool(part.member) and not part.member.isdecimal()

    def meaning(aspect: str) -> str | None:
        # An array's own name speaks for it; the name of its bundle speaks for them all.
        for words in scopes[:1] if is_bundled else scopes:
            found = [_MEANINGS[aspect][word] for word in words if word in _MEANINGS[aspect]]
            if found and aspect == "kind":
                return min(found, key=list(_WORDS["kind"]).index)
            if found:
                return found[0] if len(set(found)) == 1 or aspect == "side" else None
        return None

    everything = words_of(" ".join([*folders, last, stem(part.member)]))
    rest = [w for w in everything if not any(w in meanings for meanings in _MEANINGS.values())]
    return Clues(meaning("side"), meaning("kind"), meaning("modality"), tuple(rest))


@once
def numbers_of(part: Part) -> Array | None:
    """The part as rows × columns of numbers, if it is that."""
    content = part.content
    if isinstance(content, np.ndarray):
        if content.ndim != 2 or content.dtype.kind in "OUS":
            return None
        return content.T if part.fixes.transpose else content
    try:
        return read_grid(part).values
    except InputError:
        return None


@once
def length_of(part: Part) -> int:
    """The number of items that the part describes."""
    numbers = numbers_of(part)
    if numbers is not None and min(numbers.shape) > 1:
        return len(numbers)
    content = part.content
    if isinstance(content, Table):
        try:
            return read_labels(part).size
        except InputError:
            return len(content)
    if numbers is not None:
        return numbers.size
    content = content.values if isinstance(content, Grid) else content
    return content.size if isinstance(content, np.ndarray) else len(content)


def is_whole_numbers(numbers: Array) -> bool:
    sample = numbers[:200].astype(np.float64)
    return bool((sample == np.rint(sample)).all())


def is_sparse_bits(numbers: Array) -> bool:
    """True for rows of 0 and 1 with few ones: labels or relevance, not hash codes."""
    sample = numbers[:200].astype(np.float64)
    return bool(sample.size and np.isin(sample, (0, 1)).all() and sample.mean() < 0.36)


def first_values(content: Mapping[Any, Any]) -> list[Any]:
    return [value for value in islice(content.values(), 200) if value not in (None, [], {})]
