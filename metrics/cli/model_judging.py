"""``rankscope judge``."""

from collections.abc import Mapping
from typing import Any

import click

from ..errors import Alert, InputError
from ..judging.endpoint import Endpoint
from ..judging.ledger import Ledger
from ..judging.model_judge import Errand
from ..judging.sets import JudgingSet
from ..report.export import to_bare_csv
from .output import write_notes
from .pooling import gathered
from .progress import progress_bar

_UNFINISHED = 1


def run(options: Mapping[str, Any]) -> int:
    endpoint = Endpoint.from_environment()
    judging = JudgingSet.create(*gathered(options), resume=True)
    errand = Errand(Ledger(judging), endpoint, options["again"])
    if errand.textless == len(judging.pool) > 0:
        judging.delete()
        raise InputError(
            "No pair has both its texts. Give them with --query-texts and --doc-texts."
        )
    write_notes(errand.plan())
    if errand.to_send and not options["yes"]:
        click.confirm("Send them?", abort=True, err=True)
    with progress_bar("Judging") as progress:
        outcome = errand.run(progress) if errand.pairs else []
    click.echo(to_bare_csv(Ledger(judging).judgments()), nl=False)
    write_notes(
        [*outcome, f"To audit or delete these, open /judge?set={judging.id} in the dashboard."]
    )
    return _UNFINISHED * any(isinstance(line, Alert) for line in outcome)
