"""A pool or a set on its way out as files, and its grades on their way back."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from metrics import InputError
from metrics.formatting import pluralize
from metrics.io.judgments import MODEL_LABELLED
from metrics.judging.forms import as_csv, as_workbook, form_of
from metrics.judging.graded_files import take_grades
from metrics.judging.log import JudgmentLog
from metrics.judging.people import Judge
from metrics.judging.scale import Step
from metrics.report import export

from ..state.batch import Batch
from ..state.choices import Choices
from ..widgets.display import download, footer
from ..widgets.feedback import attempt_saving, tell
from ..widgets.uploads import drop_zone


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
            attempt_saving(take, batch)

    drop_zone(label, "judge.grades", dropped)


def show_downloads(log: JudgmentLog) -> None:
    def merged() -> str:
        return export.to_trec(log.set.pooled_runs.qrels_with(_latest(log).judgments()))

    with footer():
        name = f"qrels-merged-{MODEL_LABELLED}.txt" if log.model_labelled else "qrels-merged.txt"
        download("Merged qrels", name, merged, type="secondary")
        download(
            "New judgments, with their sources",
            "rankscope-judged.csv",
            lambda: export.to_bare_csv(_latest(log).signed_judgments()),
        )


def show_elsewhere(judge: Judge, choose: Choices) -> None:
    log, judging = judge.log, judge.log.set

    def take(batch: Batch) -> None:
        for item in batch.inputs:
            tell(take_grades(JudgmentLog(judging), item.part))

    if left := len(log.remaining()):
        st.markdown(f"Fill in the grade column for any of the {pluralize(left, 'pair')} left.")
        with footer():
            offer_form(
                "Download the remaining pool",
                lambda: form_of(_latest(log).remaining(), judging.captions, judging.scale),
                judging.scale,
            )
    ask_for_grades("Drop the graded file here, and it adds to this set", take)


def _latest(log: JudgmentLog) -> JudgmentLog:
    """A download cannot show an error, so a set that was deleted gives what the page last saw."""
    try:
        return JudgmentLog(log.set)
    except InputError:
        return log
