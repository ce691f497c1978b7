"""Carry out ``rankscope open``: check the files, and start the dashboard with them."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import InputError
from ..formatting import one_of, quoted
from ..inputs.choices import settings_of
from ..measures.names import checked_k, listed, parse_ks
from ..serving.handover import hand_over
from ..serving.launch import VARIABLE, new_folder
from ..settings import Settings
from .dashboard import serve
from .inputs import inputs_of, split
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
    asked = Settings(
        ks=() if options["ks"] is None else tuple(parse_ks(options["ks"])),
        measures=tuple(listed(options["measure"])),
        preset=options["preset"],
        changes=tuple(split(text, "set", "KEY=VALUE") for text in options["set"]),
        direction=options["direction"],
        beside=tuple(split(text, "beside", "KEY=VALUE") for text in options["beside"]),
        variants=options["variant"],
        max_rank=options["max_rank"] and checked_k(options["max_rank"], "--max-rank"),
    )
    inputs, choices = inputs_of(None, options)
    sources = inputs.sources()
    settings = asked.over(settings_of(choices, sources))
    if options["percent"]:
        choices["percent"] = "1"
    if (baseline := options["baseline"]) is not None:
        if baseline not in sources:
            raise InputError(f"There is no system {quoted(baseline)}. Choose {one_of([*sources])}.")
        choices["baseline"] = baseline
    hand_over(folder, sources, settings, inputs, choices)
