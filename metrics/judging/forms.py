"""A pool as a form to fill in elsewhere."""

import io
from collections.abc import Sequence

import pandas as pd

from ..analysis.pooling import PAIR
from ..formatting import printable
from ..inputs.captions import Caption, Captions, Corpus
from ..io.judgments import ALLOWED
from ..io.texts import Texts
from ..report.export import to_bare_csv
from .scale import Step, spelled
from .sets import Shown, captions_of

_WIDTHS = {"query_text": 40, "doc_text": 90, ALLOWED: 30}
_LONGEST_CELL = 32_000  # Excel holds little more


def texts_of(pool: pd.DataFrame, captions: Captions) -> Shown:
    def texts(corpora: list[Corpus]) -> list[Corpus]:
        return [corpus for corpus in corpora if isinstance(corpus, Texts)]

    return captions_of(pool, Captions(texts(captions.rows), texts(captions.columns)))


def form_of(pool: pd.DataFrame, shown: Shown, scale: Sequence[Step]) -> pd.DataFrame:
    """Return the pool with an empty grade, its texts on one line each, and the allowed grades."""
    form = pool.assign(grade="")
    for side in PAIR:
        texts = (shown.get((side, name), Caption()).text or "" for name in pool[side])
        form[side.replace("_id", "_text")] = [printable(" ".join(t.split())) for t in texts]
    return form.assign(**{ALLOWED: spelled(scale)})


def as_csv(table: pd.DataFrame) -> bytes:
    """Return it as CSV, with the mark without which Excel garbles accents."""
    return to_bare_csv(table).encode("utf-8-sig", errors="backslashreplace")


def as_workbook(form: pd.DataFrame, scale: Sequence[Step]) -> bytes:
    """Ids stay text here, where a spreadsheet that opens a CSV turns 007 into 7."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "pool", "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for column, name in enumerate(form, 1):
        for row, text in enumerate([str(name), *form[name]], 1):
            if text:
                cell = sheet.cell(row, column, printable(text)[:_LONGEST_CELL])
                cell.data_type, cell.alignment = "s", wrapped  # never a formula
        letter = sheet.cell(1, column).column_letter
        sheet.column_dimensions[letter].width = _WIDTHS.get(str(name), 14)
        if name == "grade":
            grades = ",".join(f"{step.grade:g}" for step in scale)
            rule = DataValidation("list", f'"{grades}"', showErrorMessage=True, allow_blank=True)
            rule.add(f"{letter}2:{letter}{len(form) + 2}")
            sheet.add_data_validation(rule)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
