"""From paths to a description of the inputs, with the kind that they seem to be."""

import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formatting import one_of
from ..io.disk import MANY_FILES
from ..io.files import name_of, open_path, paths_under
from ..io.formats.base import Unread
from ..io.opening import on_disk, parts_at, unread
from ..io.parts import Part
from ..io.pieces import pieces_of
from .choices import reading_of
from .description import Inputs
from .fit_runs import leads_as_qrels
from .given import Input, corrected_inputs, inputs_of_parts
from .kinds import guess_kind
from .name_hints import SIDES, natural_order, own_name, stem
from .naming import follow_renames
from .roles import ROLES, UNUSED
from .spec import EvaluationSpec
from .workspace import MANIFEST, read_workspace

PathOrPart = str | os.PathLike[str] | Part
# The kind of input that each option applies to.
_KINDS = {"distance": "features", "distances": "matrix", "merge_judgments": "runs"}


def open_spec(
    paths: Iterable[PathOrPart | Iterable[PathOrPart]],
    given: Sequence[Input] = (),
    correct: Callable[[Part], Part] = lambda part: part,
    kind: str | None = None,
    **options: Any,
) -> EvaluationSpec:
    """Return what the paths hold, after the inputs ``given`` a role, with any workspace's choices.

    Without a ``kind``, it is guessed. ``options`` are fields of :class:`Inputs`. Those that are set
    win over a workspace's.
    """
    locations = [
        entry
        for path in paths
        for entry in ([path] if isinstance(path, str | os.PathLike | Part) else path)
    ]
    items = list(given)
    workspace = None
    for location in dict.fromkeys(map(_checked, locations)):
        if isinstance(location, Part):
            held = inputs_of_parts(_cut(location, correct), whole=not location.member)
        elif os.path.isdir(location):
            held = _in_folder(Path(location), correct)
        elif stored := _workspace_at(location):
            if workspace:
                raise InputError(f"{location} is a second workspace. Open one at a time.")
            workspace = stored
            held = corrected_inputs(stored.inputs.given, correct)
        else:
            held = inputs_of_parts(parts_at(location, correct), whole=os.path.exists(location))
        items += (item for item in held if not any(_is_same(item, other) for other in given))
    if not items:
        raise InputError("Give at least one file, folder, zip or workspace.")
    options = {key: value for key, value in options.items() if value not in (None, ())}
    if not options.get("merge_judgments"):
        options.pop("merge_judgments", None)
    if workspace and kind not in (None, workspace.kind):
        raise InputError(f"The workspace holds {workspace.kind}, and not {kind}.")
    if kind and not workspace and locations and not _is_bundle(locations[0]):
        items = [*given, *_by_position(kind, items[len(given) :], given)]
    kind = workspace.kind if workspace else kind or kind_of(items, options)
    for key in options:
        if _KINDS.get(key, kind) != kind:
            raise InputError(f"{key} applies to {_KINDS[key]}, but these files are {kind}.")
    choices = dict(workspace.choices) if workspace else {}
    in_order = all(item.role for item in items) and not workspace
    opened = tuple(
        place.file if isinstance(place, Part) else os.path.normpath(place) for place in locations
    )
    options = reading_of(choices, kind) | options
    inputs = Inputs(kind, tuple(items), in_order=in_order, paths=opened, **options)
    inputs = _with_flagged_pair(inputs, given)
    if choices:
        follow_renames(choices, inputs.names_by_spelling)
    return EvaluationSpec(inputs, choices)


def _with_flagged_pair(inputs: Inputs, flagged: Sequence[Input]) -> Inputs:
    """The one query and the one gallery that flags name make a system, whatever else is there."""
    pair = [item for item in flagged if item.role in SIDES and not item.system]
    if sorted(str(item.role) for item in pair) != sorted(SIDES):
        return inputs
    if sum(role in SIDES for role in inputs.roles.values()) == len(pair):
        return inputs
    name = " / ".join(stem(own_name(item.part)) for item in pair)
    given = (replace(item, system=name) if item in pair else item for item in inputs.given)
    return replace(inputs, given=tuple(given))


def _by_position(kind: str, named: list[Input], flagged: Sequence[Input]) -> list[Input]:
    """Give the roles that the order of a command's arguments implies, if contents leave doubt."""
    flags = Counter(item.role for item in flagged)
    pair_up_in_order = max(flags.values(), default=0) > 1
    if kind == "matrix" and not flags["scores"] and (pair_up_in_order or len(named) == 1):
        return [replace(item, role="scores") if item.siblings < 2 else item for item in named]
    if kind == "runs" and not flags["qrels"] and leads_as_qrels([item.part for item in named]):
        return [replace(named[0], role="qrels"), *named[1:]]
    return named


def _is_bundle(location: PathOrPart) -> bool:
    """The order of the files in a folder or a zip says nothing."""
    if isinstance(location, Part):
        return False
    return os.path.isdir(location) or str(location).endswith(".zip")


def _checked(location: object) -> PathOrPart:
    if not isinstance(location, str | os.PathLike | Part):
        raise InputError(
            f"load takes paths, not a {type(location).__name__}. For data in memory, give "
            "Scoreboard a Matrix, Run or Features."
        )
    return location


def _cut(part: Part, correct: Callable[[Part], Part]) -> list[Part]:
    return pieces_of(correct(part)) if part.sheet is None else [correct(part)]


def _is_same(item: Input, other: Input) -> bool:
    same_file = os.path.abspath(item.part.file) == os.path.abspath(other.part.file)
    return same_file and item.part.member == other.part.member


def _in_folder(folder: Path, correct: Callable[[Part], Part]) -> list[Input]:
    """One file that cannot be read does not stop the rest."""
    paths = paths_under(folder)
    inputs = []
    for path in sorted(paths, key=natural_order):
        try:
            parts = parts_at(path, correct)
        except InputError as error:
            parts = [unread(name_of(path), error)]
        inputs += inputs_of_parts(on_disk(parts) if len(paths) >= MANY_FILES else parts, True)
    if all(isinstance(item.part.content, Unread) for item in inputs):
        raise InputError(inputs[0].part.content.why)
    return inputs


def _workspace_at(path: str | os.PathLike[str]) -> EvaluationSpec | None:
    names = []
    if os.path.isfile(path):  # a pipe could be read only once
        no_zip = suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile)
        with no_zip, zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    return read_workspace(open_path(Path(path))[0]) if MANIFEST in names else None


def kind_of(inputs: Sequence[Input], options: Iterable[str]) -> str:
    """Return the guess from the files, unless the given roles or the options rule it out."""
    said = {item.role for item in inputs if item.role not in (None, UNUSED)}
    possible = [kind for kind, roles in ROLES.items() if said <= set(roles)]
    if not possible:
        raise InputError(f"No kind of input has all these roles: {one_of(sorted(map(str, said)))}.")
    guess = guess_kind([item.part for item in inputs if item.role is None])
    meant = [_KINDS[key] for key in options if key in _KINDS and guess != "runs"]
    return next(kind for kind in (*meant, guess, *possible) if kind in possible)
