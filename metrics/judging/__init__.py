"""Judging sets: their storage, a model as judge, and its audit.

The command line and the pages take the names below from here.
"""

from ..analysis.pooled_runs import PooledRuns
from ..analysis.pooling import DEPTH_FOR_A_BUDGET, USUAL_DEPTH, pooled, pooled_runs_for
from ..io.judgments import MODEL_LABELLED
from .endpoint import Endpoint
from .log import Agreement, JudgmentLog
from .model_judge import JudgeJob
from .sets import AUDIT, USER, JudgingSet, with_texts

__all__ = [
    "AUDIT",
    "DEPTH_FOR_A_BUDGET",
    "MODEL_LABELLED",
    "USER",
    "USUAL_DEPTH",
    "Agreement",
    "Endpoint",
    "JudgeJob",
    "JudgingSet",
    "JudgmentLog",
    "PooledRuns",
    "pooled",
    "pooled_runs_for",
    "with_texts",
]
