"""Systems with their variants, each of which follows its system as a system of its own."""

from collections.abc import Mapping, Sequence

from ..errors import InputError
from ..notes import Note
from ..sources.base import Source
from ..sources.variants import parse_variant

AS_GIVEN = "as given"
_JOINT = " + "


def with_variants(sources: Mapping[str, Source], names: Sequence[str]) -> dict[str, Source]:
    """A variant that suits no system raises."""
    variants = list(dict.fromkeys(map(parse_variant, names)))
    varied = {}
    for name, source in sources.items():
        varied[name] = source
        for variant in (v for v in variants if source.why_not(v) is None):
            if (title := f"{name}{_JOINT}{variant}") in sources:
                raise InputError(f"A system is already named {title}. Give it another name.")
            varied[title] = source.varied(variant=variant)
    for variant in variants:
        if not any(source.variant == variant for source in varied.values()):
            name, source = next(iter(sources.items()))
            raise InputError(
                f"The variant {variant} suits no system: {name} {source.why_not(variant)}."
            )
    return varied


def without_variants(sources: Mapping[str, Source]) -> dict[str, Source]:
    given: dict[str, Source] = {}
    for name, source in sources.items():
        if (original := given_name(name, source)) not in given:
            given[original] = source.varied(variant=None) if source.variant else source
    return given


def given_name(name: str, source: Source) -> str:
    """Return the name of the system that this is a variant of; or else its own."""
    return name.removesuffix(f"{_JOINT}{source.variant}") if source.variant else name


def unsuited_notes(sources: Mapping[str, Source], names: Sequence[str]) -> list[Note]:
    return [
        Note(f"There is no {variant} of {name}, which {why}.")
        for variant in map(parse_variant, names)
        for name, source in sources.items()
        if not source.variant and (why := source.why_not(variant))
    ]
