"""Judging sets: their storage, the people and the model that judge them, and the audit.

The command line and the pages take the names below from here.
"""

from ..analysis.pooled_runs import Change, PooledRuns
from ..analysis.pooling import USUAL_DEPTH, pooled, pooled_runs_for
from ..io.judgments import MODEL_LABELLED
from .endpoint import Endpoint
from .forms import as_csv, as_workbook, form_of, texts_of
from .graded_files import checked_grades, latest_of, not_among, take_grades
from .lease import RunStatus, run_status, stop_run
from .log import Agreement, JudgmentLog
from .model_judge import JudgeJob
from .model_run import ModelRun
from .names import NamedSet, name_and_notes, name_set, named_sets
from .people import HOLD_MINUTES, LONGEST_NAME, Judge
from .scale import Step, scale_to
from .sets import AUDIT, REVIEW, USER, JudgingSet, delete_set
from .tally import unfinished
from .visits import note_visit, runs_beside, visited_sets

__all__ = [
    "AUDIT",
    "HOLD_MINUTES",
    "LONGEST_NAME",
    "MODEL_LABELLED",
    "REVIEW",
    "USER",
    "USUAL_DEPTH",
    "Agreement",
    "Change",
    "Endpoint",
    "Judge",
    "JudgeJob",
    "JudgingSet",
    "JudgmentLog",
    "ModelRun",
    "NamedSet",
    "PooledRuns",
    "RunStatus",
    "Step",
    "as_csv",
    "as_workbook",
    "checked_grades",
    "delete_set",
    "form_of",
    "latest_of",
    "name_and_notes",
    "name_set",
    "named_sets",
    "not_among",
    "note_visit",
    "pooled",
    "pooled_runs_for",
    "run_status",
    "runs_beside",
    "scale_to",
    "stop_run",
    "take_grades",
    "texts_of",
    "unfinished",
    "visited_sets",
]
