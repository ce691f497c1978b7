"""One input: a part of a file, with the role and the corrections that the user gave it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..errors import InputError
from ..io.fields import names_relevance
from ..io.files import File
from ..io.opening import on_disk, parts_of, unread
from ..io.parts import Part, ReadOptions, graded_words
from ..io.pieces import corrected, named, whole_of
from ..notes import Remedy
from .roles import ROLES, UNUSED

_IN_WORDS = ("layout", "ranked_by", "chunk_separator")  # the read options that are no switches


@dataclass(frozen=True)
class Input:
    """One array, table or log of a file, with what the user has said about it."""

    part: Part
    role: str | None = None  # None leaves it to be guessed
    system: str = ""  # inputs with the same name go together
    file: File | None = field(default=None, repr=False)  # unless it can be opened again by name
    siblings: int = 0  # how many inputs its file holds in all, if that is known

    @property
    def corrections(self) -> dict[str, Any]:
        return corrections_of(self.part)

    @property
    def is_described(self) -> bool:
        return bool(self.role or self.system or self.corrections)

    def as_plain(self) -> dict[str, Any]:
        """Return it as a link and a workspace hold it."""
        named = {"member": self.part.member, "role": self.role, "system": self.system}
        return {key: value for key, value in named.items() if value} | self.corrections


def _options_of(plain: Mapping[str, Any]) -> ReadOptions:
    """Return the options that :meth:`Input.as_plain` wrote.

    A wrong form raises whatever it leads to.
    """
    options = {k: v for k, v in plain.items() if k not in ("member", "role", "system")}
    columns = tuple((key, str(value)) for key, value in options.pop("columns", {}).items())
    grades = graded_words(options.pop("grades", {}))
    switches: Any = {k: v if k in _IN_WORDS else bool(v) for k, v in options.items()}
    return ReadOptions(**switches, columns=columns, grades=grades)


def corrections_of(part: Part) -> dict[str, Any]:
    """Return its read options that are set, as :func:`read` takes them."""
    usual = vars(ReadOptions())
    changed = {key: value for key, value in vars(part.read_options).items() if value != usual[key]}
    return {key: dict(v) if isinstance(v, tuple) else v for key, v in changed.items()}


def inputs_of_parts(parts: list[Part], whole: bool, file: File | None = None) -> list[Input]:
    """``whole`` says that these are all the parts of their files."""
    sizes = Counter(part.file for part in parts if whole)
    return [Input(part, file=file, siblings=sizes[part.file]) for part in parts]


def inputs_in(
    file: File, kind: str = "", described: Iterable[Mapping[str, Any]] | None = None
) -> list[Input]:
    """Return all that a file holds; or only what is ``described``, as by :meth:`Input.as_plain`."""
    try:
        parts = parts_of(file)
    except InputError as error:
        if "/" not in file.name and not names_relevance(file.name):
            raise
        parts = [unread(file.name, error)]
    if described is None:
        return inputs_of_parts(parts, True, file)

    @cache
    def read_with(options: ReadOptions) -> list[Part]:
        return corrected(parts, lambda part: part.with_options(**vars(options)))

    by_place = {}
    for plain in described:
        member, role, system = (str(plain.get(key, "")) for key in ("member", "role", "system"))
        if role not in ("", UNUSED, *ROLES[kind]):
            raise ValueError(f"no role {role}")
        held = read_with(_options_of(plain))
        for part in named(held, member, role or "run"):
            by_place[held.index(part), part.member] = Input(
                part, role or None, system, file, len(held)
            )
    return [by_place[place] for place in sorted(by_place)]


def moved_to_disk(inputs: Sequence[Input]) -> list[Input]:
    parts = on_disk([item.part for item in inputs])
    return [replace(item, part=part) for item, part in zip(inputs, parts, strict=True)]


def corrected_inputs(inputs: Sequence[Input], correct: Callable[[Part], Part]) -> list[Input]:
    """New roles of fields may cut a file into other inputs. Those that stay keep what was said."""
    before = {item.part.name: item for item in inputs}
    of_sheet = {id(item.part.sheet): item for item in inputs if item.part.sheet is not None}
    parts = corrected([item.part for item in inputs], correct)
    gain = Counter(part.file for part in parts)
    gain.subtract(item.part.file for item in inputs)
    items = []
    for part in parts:
        earlier = before.get(part.name) or replace(of_sheet[id(part.sheet)], role=None, system="")
        items.append(
            replace(
                earlier,
                part=part,
                siblings=earlier.siblings and max(earlier.siblings + gain[part.file], 1),
            )
        )
    return items


def is_meant(remedy: Remedy, part: Part) -> bool:
    """A correction to one system of a table or log applies to all of them."""
    return not {part.name, whole_of(part).name}.isdisjoint(remedy.files)


def with_remedy(inputs: Sequence[Input], remedy: Remedy) -> list[Input]:
    if remedy.option == "role":
        return [
            replace(item, role=remedy.value) if is_meant(remedy, item.part) else item
            for item in inputs
        ]

    def correct(part: Part) -> Part:
        value = remedy.value
        if isinstance(value, dict):
            value = tuple((dict(getattr(part.read_options, remedy.option)) | value).items())
        applies = remedy.option == "chunk_separator" or is_meant(remedy, part)
        return part.with_options(**{remedy.option: value}) if applies else part

    return corrected_inputs(inputs, correct)
