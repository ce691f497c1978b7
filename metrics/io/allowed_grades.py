"""The column in which a pool's file says which grades it takes."""

import re

import numpy as np

from ..errors import InputError
from ..formatting import counted, quoted
from .entries import Entries
from .table import Table

ALLOWED = "allowed_grades"


def check_allowed(entries: Entries, table: Table) -> None:
    """The column reads like ``0 = Not relevant | 1 = Relevant``."""
    if not table.names or ALLOWED not in table.names:
        return
    said = next(filter(None, table.texts(table.names.index(ALLOWED)).to_pylist()), "")
    allowed = [float(grade) for grade in re.findall(r"(\d+\.?\d*(?:e[-+]\d+)?) =", said)]
    grades = np.asarray(entries.value)
    odd = np.flatnonzero(~np.isclose(grades[:, None], allowed).any(axis=1))
    if allowed and len(odd):
        query, doc = entries.queries[entries.query[odd[0]]], entries.doc[odd[0]]
        raise InputError(
            f"{entries.name} gives the query {quoted(query)} and the document {quoted(doc)} a "
            f"grade of {grades[odd[0]]:g}, but its column {ALLOWED} says {said}. Correct "
            f"{counted(len(odd), 'grade')}."
        )
