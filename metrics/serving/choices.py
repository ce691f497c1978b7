"""Settings as a page's choices: the reverse of ``inputs.settings_of``."""

from collections.abc import Mapping

from ..engine.evaluation import job_for
from ..errors import InputError
from ..inputs.choices import BESIDE, settings_of, usual_ks
from ..inputs.varying import with_variants
from ..settings import Settings
from ..sources.base import Source


def choices_for(sources: Mapping[str, Source], settings: Settings) -> dict[str, str]:
    """Those under which a page gives the same table. What no page can hold raises."""
    first, changes = next(iter(sources.values())), dict(settings.changes)
    with_variants(sources, settings.variants)  # refuses one that suits none
    measures = [*settings.measures, *settings.more_measures]
    for source in sources.values():
        job_for(source, measures or ["P@1"], settings.preset, changes)  # refuses a bad one
    preset, conventions = first.resolve_conventions(settings.preset, changes)
    changed = {key: conventions.spelled()[key] for key in changes}
    choices = {
        "ks": ", ".join(map(str, settings.ks or usual_ks(first))),
        "measures": ", ".join(measures),
        "only_measures": str(int(bool(settings.measures))),
        "preset": preset,
        "pattern": settings.pattern,
        "direction": _direction(sources, settings),
        "variants": ",".join(settings.variants),
        "max_rank": str(settings.max_rank or ""),
        "offered": ",".join(f"{k}={v}" for k, v in ({"preset": preset} | changed).items()),
        **{f"{preset}.{key}": value for key, value in changed.items()},
        **dict(zip(("side.rows", "side.columns"), settings.sides, strict=False)),
        **{f"beside.{key}": "1" for key, _ in settings.beside if key in BESIDE},
    }
    held = settings_of(choices, sources)
    if lost := [
        f"{key}={value}" for key, value in settings.beside if (key, value) not in held.beside
    ]:
        raise InputError(f"The dashboard cannot add rows with {lost[0]} to these systems.")
    for name, source in sources.items():
        wanted, got = (
            source.resolve_conventions(one.preset, dict(one.changes)) for one in (settings, held)
        )
        if wanted != got:
            raise InputError(
                f"The dashboard holds all systems to one set of conventions, and those of {name} "
                "differ from the others'. Name one preset for all."
            )
    return choices


def _direction(sources: Mapping[str, Source], settings: Settings) -> str:
    if settings.direction not in (None, "rows"):
        for source in sources.values():
            source.reversed()  # refuses if it has only one
    own = {source.direction for source in sources.values()}
    if settings.direction is None and len(own) > 1:
        raise InputError(
            "The dashboard searches in the same direction with every system, and these differ. "
            'Pass direction="both".'
        )
    return settings.direction or own.pop()
