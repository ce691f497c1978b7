"""A pool on its way out to a spreadsheet, and on its way back."""

from collections.abc import Callable, Sequence

import pandas as pd

from metrics.judging.forms import as_csv, as_workbook
from metrics.judging.scale import Step

from ..state.batch import Batch
from ..widgets.display import download
from ..widgets.uploads import drop_zone
from .feedback import attempt, tell


def offer_form(label: str, form: Callable[[], pd.DataFrame], scale: Sequence[Step]) -> None:
    download(label, "rankscope-pool.csv", lambda: as_csv(form()))
    tip = "It keeps ids such as 007 as they are, and takes only the allowed grades."
    download(
        "As an Excel file", "rankscope-pool.xlsx", lambda: as_workbook(form(), scale), help=tip
    )


def ask_for_grades(label: str, take: Callable[[Batch], None]) -> None:
    def dropped(batch: Batch) -> None:
        for refusal in batch.refusals:
            tell(refusal)
        if batch.inputs:
            attempt(take, batch)

    drop_zone(label, "judge.grades", dropped)
