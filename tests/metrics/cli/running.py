"""Run a command line in this process."""

import json
import shlex

from click.testing import CliRunner

from metrics.cli.main import main


def run(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def document(line):
    outcome = run(f"{line} --format json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


def answered(line):
    """The means of the first measure after each answer that the command offers."""
    asked = run(line)
    assert (asked.exit_code, asked.stdout) == (2, "")
    offers = [part.rpartition(". ")[0] or part.rstrip(".\n") for part in asked.stderr.split("add ")]
    results = (document(f"{line} {flags}")["results"] for flags in offers[1:])
    return [[next(iter(result["means"].values())) for result in found] for found in results]
