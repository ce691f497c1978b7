"""``rankscope judge``."""

from collections.abc import Mapping
from typing import Any

import click

from .. import InputError
from ..judging.endpoint import Endpoint
from ..judging.log import JudgmentLog
from ..judging.model_judge import JudgeJob
from ..judging.model_run import ModelRun
from ..judging.sets import JudgingSet
from ..judging.tally import unfinished
from ..report import export
from .output import progress_bar, write_notes
from .pooling import gathered

_UNFINISHED = 1


def run(options: Mapping[str, Any]) -> int:
    endpoint = Endpoint.from_environment()
    pool, pooled_runs, inputs = gathered(options)
    contents = pool, pooled_runs, inputs.extras.captions
    job = JudgeJob(JudgmentLog(JudgingSet.planned(*contents, endpoint)), endpoint, options["again"])
    if len(pool) and job.textless == len(pool):
        raise InputError(
            "No pair has both its texts. Give them with --query-texts and --doc-texts."
        )
    write_notes(job.plan())
    if job.to_send and not options["yes"]:
        click.confirm("Send them?", abort=True, err=True)
    judging = job.set = JudgingSet.create(*contents, model=endpoint)  # only now is any text stored
    with progress_bar("Judging") as progress:
        outcome = ModelRun(job).wait(progress) if job.pairs else []
    click.echo(export.to_bare_csv(JudgmentLog(judging).judgments()), nl=False)
    write_notes(
        [*outcome, f"To audit or delete these, open /judge?set={judging.id} in the dashboard."]
    )
    return _UNFINISHED if unfinished(outcome) else 0
