"""The results that ``--save`` wrote. They are no input to rank, but something to compare with."""

import json

from ..files import File, damaged
from ..parts import Part
from .base import Format

MARK = "rankscope_results"  # the first key, which holds the format's number
FORM = "saved results"


def _read(file: File) -> list[Part]:
    with damaged(file.name, FORM):
        return [Part(file.name, json.loads(bytes(file.data)), form=FORM)]


FORMAT = Format(lambda file: f'"{MARK}"'.encode() in file.data[:64], _read, is_text=True, copies=12)
