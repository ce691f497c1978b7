"""Write an output file, and never over an input."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from ..inputs import Inputs
from ..io.disk import path_named


def check_outputs(paths: Iterable[str | os.PathLike[str]], inputs: Inputs | None) -> None:
    """Refuse a path that is an input under any name, or that two outputs share."""
    read = {one.part.file for one in inputs.given} | set(inputs.paths) if inputs else set()
    written = set()
    for path in paths:
        for name in read:
            with suppress(OSError):  # either may not exist
                if os.path.samefile(path, path_named(name)):
                    raise InputError(
                        f"{path} is one of the inputs. Choose another name to write to."
                    )
        if (real := os.path.realpath(path)) in written:
            raise InputError(f"Two outputs would be written to {path}. Give each its own name.")
        written.add(real)


def save(path: str | os.PathLike[str], content: str | bytes, inputs: Inputs | None) -> Path:
    check_outputs([path], inputs)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        Path(path).write_bytes(data)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return Path(path)
