"""The factors of a study, such as dataset, method, bits and seed, from the paths of its files."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from ..engine.rows import FactorKinds
from ..errors import InputError
from ..formatting import preview_list, quoted
from .name_hints import names_a_side, stem

Value = str | int | float
SYSTEM = "system"
DIRECTION = "direction"
MEASURE = "measure"
VARIANT = "variant"
DATASET = FactorKinds().dataset  # as a proposed pattern calls it

CHECKPOINTS = ("epoch", "step", "iter", "checkpoint")  # the factors that count a training's course

_NUMBER = r"\d+(?:\.\d+)?(?:e-?\d+)?"
_AFTER = "seed|epoch|step|iter|checkpoint|ckpt|fold|trial|dims?|lr|ep"
_NUMBERED = re.compile(
    rf"(?<![a-z])({_AFTER})([-_= ]?)({_NUMBER})|(?<![\d.])(\d+)([-_ ]?)(bits?|dims?)(?![a-z])", re.I
)
# As in CSQ_cifar10_16_run1. Alone, run1 and run2 are a team's different systems, and no seeds.
_BARE_BITS = re.compile(
    r"(?<=[a-z\d][-_])(8|12|16|24|32|48|64|96|128|256|512)(?=$|/|[-_]run)", re.I
)
_REPEAT = re.compile(r"(?<![a-z])(run[-_]?)(\d+)(?=$|/)", re.I)
# What a trainer writes after the epoch, as in epoch=7-step=3500-val_loss=0.32.
_LOGGED = re.compile(rf"[-_](?:val[a-z]*[-_/])?(?:loss|acc[a-z]*)={_NUMBER}|[-_]val\w*={_NUMBER}")
_EPOCH_AND_STEP = re.compile(r"(epoch[-_= ]?\d+[-_])((?:step|iter)[-_= ]?\d+)", re.I)
_SYNONYMS = {"bit": "bits", "dim": "dims", "ep": "epoch", "ckpt": "checkpoint"}
_PLACE = re.compile(r"\{([^{}]*)\}|(\*)")
_MARKED = re.compile(r"(\*+|\{bits\}(?:[-_]run[-_]?\{seed\})?)", re.I)
_MOST_PLACES = 12


@dataclass(frozen=True)
class Factors:
    pattern: str  # as given, or as proposed; empty if the paths suggest none
    values: dict[str, dict[str, Value]]  # by system; one that does not fit the pattern has none
    kinds: FactorKinds = field(default_factory=FactorKinds)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for by_name in self.values.values() for name in by_name))


def factors_of(
    paths: Mapping[str, Sequence[str]],
    tasks: Mapping[str, object],
    pattern: str = "",
    of_codes: bool = False,
) -> Factors:
    """``paths`` has each system's, the most telling first. Equal ``tasks`` share a dataset."""
    given = pattern.strip()
    pattern = given or proposed(
        [of_system[0] for of_system in paths.values()], list(map(tasks.get, paths)), of_codes
    )
    if not pattern:
        return Factors("", {})
    names, kinds, expressions = _compiled(pattern)
    texts = {}
    for system, system_paths in paths.items():
        forms = [
            form for path in system_paths for form in (stem(path), path, path.rpartition("/")[0])
        ]
        matches = (expression.search(form) for form in forms for expression in expressions)
        if match := next(filter(None, matches), None):
            texts[system] = dict(zip(names, match.groups(), strict=True))
    if not texts and given:
        examples = preview_list((candidates[0] for candidates in paths.values()), 3)
        raise InputError(f"The pattern {quoted(pattern)} fits none of the paths: {examples}.")
    numeric = {
        name for name in names if _are_numbers({by_name[name] for by_name in texts.values()})
    }
    numeric -= {SYSTEM, kinds.dataset}
    values = {
        system: {name: _number(text) if name in numeric else text for name, text in by_name.items()}
        for system, by_name in texts.items()
    }
    return Factors(pattern, values, kinds)


def _are_numbers(texts: set[str]) -> bool:
    """Beside 1.1 or 1.9, 1.10 is a version. Beside 0.25, 0.50 is a number."""
    decimals = [text.partition(".")[2] for text in texts if "." in text and "e" not in text]
    padded = any(len(digits) > 1 and digits.endswith("0") for digits in decimals)
    are_versions = padded and len(set(map(len, decimals))) > 1
    return not are_versions and all(re.fullmatch(_NUMBER, text) for text in texts)


def title_of(factor: str, value: Value) -> str:
    """Return a value as a heading. A bare number would not say what it counts."""
    if isinstance(value, str):
        return value
    return f"{value} {factor}" if factor in ("bits", "dims") else f"{factor} {value}"


def value_named(text: str, values: Sequence[Value]) -> Value | None:
    """A number goes by any of its spellings, such as 1e-4 and 0.0001."""
    number = _number(text) if re.fullmatch(_NUMBER, text, re.I) else None
    return next((value for value in values if value in (text, number)), None)


def _number(text: str) -> int | float:
    return int(text) if text.isdecimal() else float(text)


def _name_and_kind(place: str) -> tuple[str, str | None]:
    """A factor is of a kind if it is named so, or if that follows its name, as in run:seed."""
    name, _, kind = place.rpartition(":")
    return (name or kind, kind) if kind in FactorKinds._fields else (place, None)


def names_in_pattern(pattern: str) -> list[str]:
    return [_name_and_kind(match[1])[0] for match in _PLACE.finditer(pattern) if match[1]]


def with_factor_renamed(pattern: str, old: str, new: str) -> str:
    """It stays of its kind, unless its new name gives it one."""

    def renamed(match: re.Match[str]) -> str:
        name, kind = _name_and_kind(match[1] or "")
        if name != old:
            return match[0]
        return f"{{{new}:{kind}}}" if kind and not _name_and_kind(new)[1] else f"{{{new}}}"

    return _PLACE.sub(renamed, pattern)


def _compiled(pattern: str) -> tuple[list[str], FactorKinds, list[re.Pattern[str]]]:
    """Each matches the end of a path. A factor, like ``*``, stands for some text within one name.

    In the first, what is usually a number must be one, so that nus_wide_16 is cut after "wide".
    """
    *pieces, last = _PLACE.split(pattern.replace("\\", "/"))
    literals, places = pieces[::3], pieces[1::3]
    factors = [_name_and_kind(place) for place in places if place is not None]
    names = [name for name, _ in factors]
    kinds = {kind: name for name, kind in factors if kind}
    problems = {
        "has a brace that is not closed": any(set("{}") & set(text) for text in (*literals, last)),
        "names no factor. Write each in braces, as in {method}/{bits}bit": not names,
        "has a factor with no name": any(not name.strip() for name in names),
        "names a factor twice": len(set(names)) < len(names),
        "has two seeds or two datasets": len(kinds) < sum(bool(kind) for _, kind in factors),
        f"uses the name {MEASURE} or {DIRECTION}, which are taken": {MEASURE, DIRECTION}
        & set(names),
        f"has more than {_MOST_PLACES} factors": len(places) > _MOST_PLACES,
    }
    for problem, applies in problems.items():
        if applies:
            raise InputError(f"The pattern {quoted(pattern)} {problem}.")
    counting = {*_SYNONYMS.values(), *CHECKPOINTS, "seed"}
    counting |= set(re.findall(r"\{([^{}]*)\}\*", pattern))  # or the star would take its digits

    def expression(numbers: Collection[str]) -> re.Pattern[str]:
        groups = (
            "[^/]*?" if place is None else f"({_NUMBER if place in numbers else '[^/]+?'})"
            for place in places
        )
        body = "".join(
            re.escape(text) + group for text, group in zip(literals, groups, strict=True)
        )
        return re.compile(f"(?:^|/){body}{re.escape(last)}$")

    return names, FactorKinds(**kinds), [expression(counting), expression(())]


def _without_by_products(paths: Sequence[str], mark: str) -> list[str]:
    """Return the paths with a mark in place of each loss, and of a step that its epoch implies."""
    bare = [_LOGGED.sub(mark, stem(path)) for path in paths]
    by_epoch = [_EPOCH_AND_STEP.sub(lambda match: match[1][:-1] + mark, path) for path in bare]
    by_step = [_EPOCH_AND_STEP.sub(rf"{mark}\2", path) for path in bare]
    distinct = (forms for forms in (by_epoch, by_step, bare) if len(set(forms)) == len(set(paths)))
    return next(distinct, [*map(stem, paths)])


def telling_paths(paths: Sequence[str]) -> list[str]:
    """Return the paths without the folders, names and numbers that tell no system from another."""
    steps = [path.split("/") for path in _without_by_products(paths, "")]
    if len(set(map(len, steps))) != 1:
        return ["/".join(of_path) for of_path in steps]
    varies = [len(set(names)) > 1 for names in zip(*steps, strict=True)]
    names = ["/".join(compress(of_path, varies)) for of_path in steps]
    endings = (names[0][joint.start() :] for joint in re.finditer(r"[-_](?=\D*$)", names[0]))
    shared = next((end for end in endings if all(name.endswith(end) for name in names)), "")
    return [name.removesuffix(shared) for name in names] if names_a_side(shared) else names


def starts_with_a_factor(name: str) -> bool:
    return _NUMBERED.match(name) is not None


def _has_bare_bits(paths: Sequence[str], of_codes: bool) -> bool:
    """True if every name has a code length without its word, and something confirms that."""
    lengths = [_BARE_BITS.findall(path) for path in paths]
    if any(len(of_path) != 1 for of_path in lengths):
        return False
    are_repeated = all(map(_REPEAT.search, paths))
    return are_repeated or (of_codes and len({length for (length,) in lengths}) > 1)


def proposed(paths: Sequence[str], tasks: Sequence[object], of_codes: bool = False) -> str:
    """Return a pattern that fits most of the paths."""
    marked = _without_by_products(paths, "*")
    if _has_bare_bits(marked, of_codes):
        marked = [_REPEAT.sub(r"\1{seed}", _BARE_BITS.sub("{bits}", path)) for path in marked]
    # A number that only some have, as in clip_lr1e-5 beside ours, may be part of a method's name.
    words = [{_word_of(match) for match in _NUMBERED.finditer(path)} for path in marked]
    cuts = (
        [_pieces(path, counted) for path in marked]
        for counted in (set.union(*words), set.intersection(*words) or set.union(*words))
    )
    cut = max(cuts, key=lambda cut: max(Counter(map(_shape, cut)).values()))
    shapes = [*map(_shape, cut)]
    shape, fitting = Counter(shapes).most_common(1)[0]
    if fitting < 2 or 2 * fitting <= len(paths):
        # The names have no common form, but their folders may.
        plain = [f"{path.rpartition('/')[0]}/{n}" for n, path in enumerate(paths)]
        if plain == list(paths) or not all("/" in path for path in paths):
            return ""
        return re.sub(r"[^/]+$", f"{{{SYSTEM}}}", proposed(plain, tasks), count=1)
    rows = [
        ([p for p, _ in path_pieces], task)
        for path_pieces, task, s in zip(cut, tasks, shapes, strict=True)
        if s == shape
    ]
    pieces = [fixed or "" for fixed in shape]
    varying = []
    for at in (at for at, fixed in enumerate(shape) if fixed is None):
        if len(texts := {row[at] for row, _ in rows}) == 1:
            pieces[at] = texts.pop()
        else:
            varying.append(at)
    unnamed = list(varying)
    for at in varying:
        texts_at = [row[at] for row, _ in rows]
        is_folder = "/" in shape[at:]
        if form := _dataset_in(texts_at, [task for _, task in rows], is_folder):
            pieces[at] = form
            if form == f"{{{DATASET}}}":
                unnamed.remove(at)
            break
    numbered = any(fixed and "{" in fixed for fixed in shape)
    names = [SYSTEM] if len(unnamed) == 1 and not numbered else ["method", "model"]
    names += [f"part{number}" for number in range(3, len(unnamed) + 1)]
    for at, name in zip(unnamed, names, strict=False):
        pieces[at] = (pieces[at] or "{}").replace("{}", f"{{{name}}}")
    pattern = re.sub(r"\*+", "*", "".join(pieces))
    try:
        return pattern if _compiled(pattern)[0] != [SYSTEM] else ""
    except InputError:  # nothing varies, or a name has braces of its own
        return ""


def _word_of(number: re.Match[str]) -> str:
    word = (number[1] or number[6]).lower()
    return _SYNONYMS.get(word, word)


def _shape(pieces: Sequence[tuple[str, bool]]) -> tuple[str | None, ...]:
    return tuple(piece if is_fixed else None for piece, is_fixed in pieces)


def _pieces(path: str, counted: Collection[str]) -> list[tuple[str, bool]]:
    """Return the path as free texts, and what is fixed between them: slashes and named numbers."""
    pieces: list[tuple[str, bool]] = []
    named: set[str] = set()

    def add_text(text: str) -> None:
        free, *marks = _MARKED.split(text, maxsplit=1)
        before, core, after = re.fullmatch(r"([-_. ]*)(.*?)([-_. ]*)", free, re.S).groups()  # type: ignore[union-attr]
        pieces.extend((piece, piece != core) for piece in (before, core, after) if piece)
        if marks:
            pieces.append((marks[0], True))
            add_text(marks[1])

    for step in path.split("/"):
        start = 0
        for match in _NUMBERED.finditer(step):
            if (name := _word_of(match)) not in counted:
                continue
            place = "*" if name in named else f"{{{name}}}"
            named.add(name)
            add_text(step[start : match.start()])
            form = f"{match[1]}{match[2]}{place}" if match[1] else f"{place}{match[5]}{match[6]}"
            pieces.append((form, True))
            start = match.end()
        add_text(step[start:])
        pieces.append(("/", True))
    return pieces[:-1]


def _dataset_in(texts: Sequence[str], tasks: Sequence[object], is_folder: bool) -> str | None:
    """Return where in these texts the dataset is named: what never varies within one task."""

    def tells_tasks(values: Sequence[str]) -> bool:
        if not is_folder and len(set(values)) == len(values):
            return False  # these are the systems themselves, which merely do not compare
        has_one_for_each_task = len(set(zip(values, tasks, strict=True))) == len(set(tasks))
        return has_one_for_each_task and len(set(values)) > 1

    if tells_tasks(texts):
        return f"{{{DATASET}}}"
    for joint in ("_", "-", "."):
        if all(joint in text for text in texts):
            if tells_tasks([text.partition(joint)[0] for text in texts]):
                return f"{{{DATASET}}}{joint}{{}}"
            if tells_tasks([text.partition(joint)[2] for text in texts]):
                return f"{{}}{joint}{{{DATASET}}}"
    return None
