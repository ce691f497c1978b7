"""What a part's name and place suggest. That only breaks ties between readings that fit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ..io.fields import LABEL_WORDS, TRUTH_WORDS, field_for
from ..io.parts import Part, once
from ..io.table import Table

SIDES = ("query", "gallery")
SPLIT_WORDS = {"test", "te", "tst", "train", "tr", "trn"}

# Where a name has words of several kinds, the earlier kind here wins.
_WORDS = {
    "side": {
        "query": "q qu query queries te test tst probe row rows",
        "gallery": "r d g re db database retrieval gallery tr trn train base corpus doc docs "
        "col cols column columns",
    },
    "kind": {
        "cameras": "cam cams camid camids camera cameras",
        "labels": f"l y {LABEL_WORDS}",
        "truth": TRUTH_WORDS,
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
    r"(\.(np[yz]|mat|h5|hdf5|safetensors|[fib]vecs|parquet|[ct]sv|txt|xlsx|jsonl?|ndjson|run|trec|res|gz|zip"
    r"|grades|(f|i|u8|i8)bin|pth?|pkl|pickle))+(?=$|[: ])",
    re.I,
)
_WIDEST_LIST = 4  # columns; a wider table with a label may hold features too
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")

_SPELLINGS = {
    "image": "i|ims?|imgs?|images?",
    "video": "v|vid|videos?",
    "text": "t|te?xts?|captions?",
}
_ANY = "|".join(_SPELLINGS.values())
_ARROW = re.compile(rf"(?<![a-z])({_ANY})[\W_]?(?:2|to)[\W_]?({_ANY})(?![a-z])")
_BACKWARDS = re.compile("t2[iv]|te?xt.?(2|to).?(im|vid)|per.?text", re.I)
# Cross-modal hashing calls the codes of images Bx or BI, and those of texts By or BT.
_CODES_OF = re.compile(r"^([qrd]?B)([XYITxy])(?=$|\d|[A-Z][a-z])")
_SIDE_AND_KIND = re.compile(r"^([qg])(?=(feat|emb|label|code|p?id|cam)[a-z]{0,5}$)")  # as in qfeats


@dataclass(frozen=True)
class NameHints:
    side: str | None
    kind: str | None
    modality: str | None
    rest: tuple[str, ...]  # the words that say none of these, such as "64" or "vit"


def stem(name: str) -> str:
    return _EXTENSIONS.sub("", name)


def words_of(name: str) -> list[str]:
    words: list[str] = []
    for piece in re.split(r"[\W_]+", name):
        piece = _CODES_OF.sub(lambda m: f"{m[1]}{'Img' if m[2] in 'XxI' else 'Txt'}", piece)
        piece = _SIDE_AND_KIND.sub(r"\1 ", piece)
        # Qi, Dt, qF, rB: a side and a kind, a letter each.
        letters = re.fullmatch(r"([qrd])([itlfb])", piece, re.I)
        words += letters.groups() if letters else _WORD.findall(piece)
    return [word.lower() for word in words]


@once
def hints_of(part: Part) -> NameHints:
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
    if sides and not kinds and _has_label_column(part):
        kinds = ["labels"]
    return NameHints(
        next(iter(sides), None),
        min(kinds, key=list(_WORDS["kind"]).index, default=None),
        modalities[0] if len(set(modalities)) == 1 else None,
        tuple(rest),
    )


def _has_label_column(part: Part) -> bool:
    """True for a list such as query.csv, with the columns path, pid and camid."""
    table = part.content
    if not isinstance(table, Table) or table.width > _WIDEST_LIST:
        return False
    names = table.names or table.head(1)[0]
    has_more = any(field_for(role, names) for role in ("doc", "text", "query"))
    return len(field_for("label", names) or "") > 1 and (not has_more or "pid" in names)


def _telling(words: list[str]) -> list[str]:
    """Return the words with a meaning.

    A lone letter has one in q_l or I_te, but not in ViT-L-14.
    """
    is_code = len(words) == 2 and any(word in _MEANINGS["side"] for word in words)
    return [
        word
        for at, word in enumerate(words)
        if any(word in meanings for meanings in _MEANINGS.values())
        and (len(word) > 1 or is_code or (at == 0 and word in _MEANINGS["side"]))
    ]


def names_a_side(text: str) -> bool:
    """True for such endings as _img_feats and _query."""
    telling = {*_MEANINGS["side"], *_MEANINGS["modality"]}
    return any(len(word) > 1 and word in telling for word in words_of(text))


def own_words(part: Part) -> set[str]:
    return set(words_of(own_name(part)))


def own_name(part: Part) -> str:
    """Return a part's name without its folders, or the zip that it came in."""
    return ":".join(filter(None, located(part))).rsplit("/", 1)[-1]


def is_named_as_data(part: Part) -> bool:
    """False for such files as config.yaml, train.py and plot.png."""
    name = located(part)[0].rpartition("/")[2]
    return stem(name) != name or "." not in name or name.endswith((".qrels", ".qrel"))


def closeness(part: Part, other: Part) -> tuple[bool, int, float]:
    """Return whether two parts share a file, how many words, and how much of their words."""
    mine, theirs = set(hints_of(part).rest), set(hints_of(other).rest)
    share = len(mine & theirs) / len(mine | theirs) if mine | theirs else 1
    return located(part)[0] == located(other)[0], len(mine & theirs), share


def is_backwards(part: Part) -> bool:
    """True for a matrix that is named as text to image."""
    return _BACKWARDS.search(own_name(part)) is not None


def sides_of(parts: Mapping[str, Part]) -> tuple[str, str] | None:
    """``parts`` are one system's, by role."""
    if "scores" in parts and (named := direction_of(parts["scores"])):
        return named
    first, other = (_modality(parts, side) for side in SIDES)
    return (first, other) if first and other else None


def direction_of(part: Part) -> tuple[str, str] | None:
    return arrow_in(own_name(part))


def arrow_in(text: str) -> tuple[str, str] | None:
    """Return the two sides in a name such as sim_i2t, textToVideo or logits_per_image."""
    name = re.sub(r"\s*(→|->)\s*", "2", re.sub("(?<=[a-z])(?=[A-Z])", "_", text)).lower()
    arrow = _ARROW.search(name.replace("per_image", "i2t").replace("per_text", "t2i"))
    if arrow is None:
        return None
    first, other = (
        next(name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, word))
        for word in arrow.groups()
    )
    return first, other


def _modality(parts: Mapping[str, Part], side: str) -> str | None:
    for what in ("", "_ids", "_labels"):
        # One file for both sides tells them no further apart.
        shared = parts.get(f"query{what}") is parts.get(f"gallery{what}")
        if (part := parts.get(side + what)) and not shared and hints_of(part).modality:
            return hints_of(part).modality
    return None


def located(part: Part) -> tuple[str, str]:
    """Return the path of its own file, with any zip as a folder; and its name inside that file."""
    file = part.file.replace("\\", "/")
    if part.member and re.search(r"\.zip( \(\d+\))?$", file, re.I):
        inner, _, member = part.member.partition(":")
        return f"{file}/{inner}", member
    return file, part.member


def relative(paths: Sequence[str]) -> list[str]:
    """Return the paths without the folders that they all share."""
    steps = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, steps)))
    return ["/".join(path.split("/")[shared:]) for path in paths]


def natural_order(text: object) -> list[tuple[str, int]]:
    """Return a key by which epoch2 comes before epoch10."""
    return [(word, int(n or -1)) for word, n in re.findall(r"(\D*)(\d{0,30})", str(text).lower())]
