"""Carry out ``rankscope open``: check the files, and start the dashboard with them."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import InputError
from ..formatting import one_of, quoted
from ..inputs.choices import settings_of
from ..serving.handover import hand_over
from ..serving.launch import VARIABLE, new_folder
from .dashboard import serve
from .inputs import settings_from_flags, spec_of
from .output import progress_bar


def run(options: Mapping[str, Any], before: Mapping[str, Any]) -> int:
    """``before`` has the dashboard's options as they were given before the word ``open``."""
    folder = new_folder()
    try:
        with progress_bar("Reading"):
            _hand_over(folder, options)
        os.environ[VARIABLE] = str(folder)
        return serve(**{name: options[name] or value for name, value in before.items()})
    finally:  # where the server takes this process's place, it removes the folder itself
        shutil.rmtree(folder, ignore_errors=True)


def _hand_over(folder: Path, options: Mapping[str, Any]) -> None:
    asked = settings_from_flags(options)
    spec = spec_of(None, options)
    sources = spec.inputs.sources()
    choices = dict(spec.choices)
    settings = asked.over(settings_of(choices, sources))
    if options["percent"]:
        choices["percent"] = "1"
    if (baseline := options["baseline"]) is not None:
        if baseline not in sources:
            raise InputError(f"There is no system {quoted(baseline)}. Choose {one_of([*sources])}.")
        choices["baseline"] = baseline
    hand_over(folder, sources, settings, spec.inputs, choices)
