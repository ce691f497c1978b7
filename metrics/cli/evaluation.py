"""Carry out an evaluating command."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..engine.blocks import Progress
from ..errors import InputError
from ..measures.names import checked_k, listed, parse_ks
from ..report.board import Board, Request
from ..report.expectation import expect
from ..report.switches import explain
from .inputs import split, systems_of
from .output import Findings, write

_QUIET_SECONDS = 1


def run(kind: str, options: Mapping[str, Any]) -> None:
    expected = [split(text, "expect", "MEASURE=VALUE") for text in options["expect"]]
    request = Request(
        ks=tuple(parse_ks(options["ks"])),
        measures=tuple(listed(options["measure"])),
        more_measures=tuple(listed(measure for measure, _ in expected)),
        preset=options["preset"],
        changes=tuple(split(text, "set", "KEY=VALUE") for text in options["set"]),
        direction=options.get("direction", "rows"),
        beside=tuple(split(text, "beside", "KEY=VALUE") for text in options["beside"]),
        curves=options["curve"],
        max_rank=options["max_rank"] and checked_k(options["max_rank"], "--max-rank"),
        ranks=options["per_query"],
    )
    if (
        options["format"] == "csv"
        and options["per_query"] + options["explain"] + len(options["curve"]) > 1
    ):
        raise InputError("CSV holds one table: choose one of --per-query, --explain and a --curve.")

    plans, notes = systems_of(kind, options)
    scoring = {key: options[key] for key in ("distance", "distances") if key in options}
    systems = {name: plan.build(**scoring) for name, plan in plans.items()}
    with _progress() as progress:
        board = Board(systems, request, progress)
        findings = Findings(board, [*notes, *board.notes], first_rank=int(kind == "runs"))
        if gap := board.trec_eval_gap():
            findings.notes.append(f"{gap} For its conventions, add --preset trec_eval.")
        settings: dict[str, Any] = {"progress": progress, **dict(request.changes)}
        for row in board.main_rows:
            if options["explain"]:
                findings.explanations.append(
                    (row, explain(row.source, board.measures, request.preset, **settings))
                )
            for measure, value in expected:
                findings.expectations.append(
                    (row, expect(row.source, measure, value, request.preset, **settings))
                )
    write(findings, options["format"])


@contextmanager
def _progress() -> Iterator[Progress | None]:
    """A bar on standard error, if that is a terminal and the work takes a while."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    bar = progress.Progress(console=console.Console(stderr=True), transient=True)
    task, started = bar.add_task("Evaluating", total=1), time.monotonic()

    def report(done: float) -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            bar.start()
            bar.update(task, completed=done)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
