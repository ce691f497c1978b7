"""What a part's name and content suggest about it, before it is read in any role."""

import re
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..io.grid import read_grid
from ..io.labels import read_labels
from ..io.parts import Part, once
from ..ragged import Array
from .paths import located

Roles = dict[Part, str]

SIDES = ("query", "gallery")

_SAMPLE_ROWS = 200
# Where a name has words of several kinds, the earlier kind here wins.
_WORDS = {
    "side": {
        "query": "q query queries te test tst probe row rows",
        "gallery": "r d g re db database retrieval gallery tr trn train base corpus doc docs "
        "col cols column columns",
    },
    "kind": {
        "cameras": "cam cams camid camids camera cameras",
        "labels": "l y label labels lab class classes pid pids target targets",
        "truth": "truth gt groundtruth pairs qrel qrels neighbors neighbours gnd positives gold "
        "relevant relevance judgments judgements",
        "ids": "id ids names filenames",
        "scores": "sim sims similarity similarities score scores dist distmat distances logits "
        "run runs predictions",
        "vectors": "f b feat feats feature features hash binary code codes emb embs embedding "
        "embeddings vectors bit bits",
    },
    "modality": {
        "image": "i img imgs image images",
        "video": "vid video videos",
        "text": "t txt text texts caption captions cap caps",
    },
}
_MEANINGS = {
    aspect: {word: meaning for meaning, words in by_meaning.items() for word in words.split()}
    for aspect, by_meaning in _WORDS.items()
}
_EXTENSIONS = re.compile(
    r"(\.(np[yz]|mat|h5|hdf5|safetensors|[fib]vecs|parquet|[ct]sv|txt|xlsx|jsonl?|run|trec|res|gz|zip"
    r"|(f|i|u8|i8)bin|pth?|pkl|pickle))+(?=$|[: ])",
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
    words: list[str] = []
    for piece in re.split(r"[\W_]+", name):
        # Qi, Dt, qF, rB: a side and a kind, a letter each.
        letters = re.fullmatch(r"([qrd])([itlfb])", piece, re.I)
        words += letters.groups() if letters else _WORD.findall(piece)
    return [word.lower() for word in words]


@once
def clues_of(part: Part) -> Clues:
    path, inner = located(part)
    *folders, file = map(words_of, stem(path).split("/"))
    *groups, member = map(words_of, re.split(r"[/\\]", stem(inner)))
    # An array in a bundle goes by its own name; a slice of a stack goes by its file's.
    telling = _telling(member if inner and not inner.isdecimal() else file)
    sides, kinds, modalities = (
        [meanings[word] for word in telling if word in meanings] for meanings in _MEANINGS.values()
    )
    rest = [
        word for words in (*folders, file, *groups, member) for word in words if word not in telling
    ]
    return Clues(
        next(iter(sides), None),
        min(kinds, key=list(_WORDS["kind"]).index, default=None),
        modalities[0] if len(set(modalities)) == 1 else None,
        tuple(rest),
    )


def _telling(words: list[str]) -> list[str]:
    """The words with a meaning. A lone letter has one in q_l or I_te, but not in ViT-L-14."""
    is_code = len(words) == 2 and any(word in _MEANINGS["side"] for word in words)
    return [
        word
        for at, word in enumerate(words)
        if any(word in meanings for meanings in _MEANINGS.values())
        and (len(word) > 1 or is_code or (at == 0 and word in _MEANINGS["side"]))
    ]


@once
def grid_of(part: Part) -> Array | None:
    """The part's numbers, if it has several rows and several columns of them."""
    grid = part.content
    if not isinstance(grid, np.ndarray):
        try:
            grid = read_grid(part).values
        except InputError:
            return None
    elif part.read_options.transpose:
        grid = grid.T
    return grid if grid.ndim == 2 and min(grid.shape) > 1 and grid.dtype.kind in "biuf" else None


@once
def length_of(part: Part) -> int:
    """The number of items that the part describes."""
    if (grid := grid_of(part)) is not None:
        return len(grid)
    try:
        return read_labels(part).size
    except InputError:
        return 0


def is_whole_numbers(grid: Array) -> bool:
    sample = grid[:_SAMPLE_ROWS]
    return sample.dtype.kind != "f" or bool((sample == np.rint(sample)).all())


def is_sparse_bits(grid: Array) -> bool:
    """True for rows of 0 and 1 with few ones: labels or relevance, where hash codes have half."""
    sample = grid[:_SAMPLE_ROWS]
    return bool(np.isin(sample, (0, 1)).all() and (sample == 1).mean() < 0.36)


def own_words(part: Part) -> set[str]:
    return set(words_of(own_name(part)))


def own_name(part: Part) -> str:
    """Without its folders, or the zip that it came in."""
    return ":".join(filter(None, located(part))).rsplit("/", 1)[-1]
