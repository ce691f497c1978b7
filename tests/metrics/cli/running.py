"""Run a command line in this process."""

import json

from click.testing import CliRunner

from metrics.cli.main import main


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def document(line):
    outcome = run(f"{line} --format json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)
