"""Short, distinct names for systems, from the names of their files."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from ..io.parts import Part
from .name_hints import SIDES, hints_of, located, stem

Core = dict[str, Part]  # the parts that are a system's own, by role; the leading one first


def system_names(cores: Sequence[Core], chosen: Mapping[Part, str]) -> list[str]:
    """The shortest of three spellings that tells them all apart, unless the user chose a name."""
    folders = [re.findall(r"[^/\\]*[/\\]", part.file) for core in cores for part in core.values()]
    shared = "".join(
        f[0] for f in takewhile(lambda f: len(set(f)) == 1, zip(*folders, strict=False))
    )
    one_bundle = len({part.file for core in cores for part in core.values()}) == 1 < len(cores)

    def spellings(core: Core) -> list[str]:
        if given := next((chosen[part] for part in core.values() if part in chosen), None):
            return [given] * 3
        paths = [part.name.removeprefix(shared) for part in core.values()]
        short = _base(paths[0]).removesuffix(":run")
        if "gallery" not in core:
            return [short, stem(paths[0]), paths[0]]
        pair = _pair_name(core["query"], core["gallery"], one_bundle)
        return [pair or short, stem(paths[0]), " / ".join(map(stem, paths))]

    names: Sequence[str] = ()
    for names in zip(*map(spellings, cores), strict=True):
        if len(set(names)) == len(names):
            return list(names)
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _base(path: str) -> str:
    return stem(re.split(r"[/\\]", path)[-1])


def _pair_name(query: Part, gallery: Part, one_bundle: bool) -> str:
    """What the names of a query and a gallery part say beyond their sides, such as "64 bits"."""
    places = located(query), located(gallery)
    if query.file == gallery.file and not one_bundle:
        name = _base(places[0][0] if places[0][0] == places[1][0] else query.file)
    else:
        mine, theirs = (re.split(r"[\s_]+", _base(inner or path)) for path, inner in places)
        name = " ".join(word for word in mine if word in theirs)
    one, other = hints_of(query), hints_of(gallery)
    if {one.side, other.side} == set(SIDES) and one.modality and other.modality:
        name = f"{name} {one.modality}→{other.modality}"
    return name.strip()
