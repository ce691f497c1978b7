"""Write an output file, and never over an input, or over grades."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..inputs.description import Inputs
from ..inputs.fit_runs import seems_qrels
from ..io.files import path_named
from ..io.judgments import holds_grades
from ..io.opening import parts_at


def check_outputs(paths: Iterable[str | os.PathLike[str]], inputs: Inputs | None) -> None:
    """Refuse a path that is an input under any name, holds grades, or that two outputs share."""
    read = {item.part.file for item in inputs.given} | set(inputs.paths) if inputs else set()
    written = set()
    for path in paths:
        for name in read:
            with suppress(OSError):  # either may not exist
                if os.path.samefile(path, path_named(name)):
                    raise InputError(
                        f"{path} is one of the inputs. Choose another name to write to."
                    )
        _check_for_grades(path)
        if (real := os.path.realpath(path)) in written:
            raise InputError(f"Two outputs would be written to {path}. Give each its own name.")
        written.add(real)


def _check_for_grades(path: str | os.PathLike[str]) -> None:
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return
    try:
        is_graded = any(holds_grades(part) or seems_qrels(part) for part in parts_at(path))
        why = "holds grades" if is_graded else None
    except InputError:  # as a report or a figure is too
        is_sheet = Path(path).suffix.lower() in (".csv", ".xlsx")
        why = "cannot be read, and may hold grades" if is_sheet else None
    if why:
        raise InputError(f"{path} {why}, so it is not overwritten. Choose another name.")


def save(path: str | os.PathLike[str], content: str | bytes, inputs: Inputs | None) -> Path:
    check_outputs([path], inputs)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return Path(path)
