"""Grades as people write them: numbers, flags, NTCIR's levels, or words that the user explains."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..formatting import a_few, quoted
from ..notes import Remedy
from ..ragged import Array
from .parts import Part
from .table import Table, coded, is_number

_LEVEL = re.compile(r"L(\d)")
_MOST_WORDS = 12


def words_among(table: Table, column: int) -> list[str]:
    """The distinct cells that say no number by themselves."""
    cells = coded(table.texts(column))[0].to_pylist()
    return [c for c in cells if c.strip() and not (is_number(c.strip()) or _LEVEL.fullmatch(c))]


def grades_in(part: Part, table: Table, column: int) -> Array:
    """Of a column with no blank cells."""
    meanings = {word.casefold(): grade for word, grade in part.read_options.grades}
    distinct, number = coded(table.texts(column))
    cells = distinct.to_pylist()
    words = words_among(table, column)
    if unknown := [word for word in words if word.casefold() not in meanings]:
        row = int(np.argmax(number == cells.index(unknown[0])))
        place = f"{part.name}, {table.where(row, column)}"
        said = f"{place} holds {quoted(unknown[0])} where a number belongs."
        if len(words) > _MOST_WORDS:
            raise InputError(said)
        asked = {word: meanings.get(word.casefold(), "…") for word in words}
        raise InputError(
            f"{said} To give a grade to {a_few(unknown, _MOST_WORDS)}, with 0 for not relevant, ",
            Remedy("grades", asked, part.name),
            ".",
        )
    if meanings and not any(cell.casefold() in meanings for cell in cells):
        raise InputError(
            f"{part.name} has none of the grades {a_few(meanings)}: it has {a_few(cells)}."
        )
    plain = [str(meanings.get(c.casefold(), c[1] if _LEVEL.fullmatch(c) else c)) for c in cells]
    if plain != cells:
        columns = list(table.columns)
        columns[column] = pa.array(plain).take(number)
        table = replace(table, columns=columns)
    return table.numbers(part.name, [column])[:, 0].astype(np.float64, copy=False)
