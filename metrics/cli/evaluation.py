"""Carry out an evaluating command."""

import os
from collections.abc import Mapping
from typing import Any

from ..analysis.comparison import WORSE
from ..engine.blocks import Progress
from ..engine.expectation import expect
from ..engine.sensitivity import explain
from ..errors import InputError
from ..inputs.recipes import Recipe
from ..measures.names import checked_k, listed, parse_ks
from ..report.board import Board, Request
from ..report.comparisons import Contest, comparable_measures
from ..report.export import to_trec
from ..report.findings import Findings
from ..report.likeness import FUSED, with_fusion
from ..report.workbook import to_excel
from .analyses import more_tables
from .inputs import Inputs, split
from .output import save, write
from .progress import progress_bar

_SIGNIFICANT_LOSS = 1


def run(kind: str, options: Mapping[str, Any]) -> int:
    """Returns the exit status."""
    expected = [split(text, "expect", "MEASURE=VALUE") for text in options["expect"]]
    request = _request(options, [measure for measure, _ in expected])
    scoring = {key: options[key] for key in ("distance", "distances") if key in options}
    with progress_bar("Reading"):
        inputs = Inputs(kind, options)
        systems = {name: plan.build(**scoring) for name, plan in inputs.plans.items()}
    with progress_bar("Evaluating") as progress:
        board = Board(systems, request, progress)
        contest = _contest(board, options)
        findings = Findings(board, int(kind == "runs"), contest, options["percent"], inputs.notes)
        if gap := board.trec_eval_gap():
            findings.more_notes.append(f"{gap} For its conventions, add --preset trec_eval.")
        _explain(findings, options["explain"], expected, progress)
        baseline = contest.baseline if contest else None
        findings.more_tables |= more_tables(
            board, inputs.extras, baseline, options, progress, findings.more_notes
        )

    if path := options["report"]:
        from ..report.html_report import html_report

        command = Recipe(kind, inputs.plans, scoring, board, contest).command()
        save(path, html_report(findings, inputs.files(), command))
    if path := options["excel"]:
        save(path, to_excel(findings.tables(), board.signature, findings.notes))
    if path := options.get("fused"):
        save(path, to_trec(with_fusion(board)[1], FUSED))
    write(findings, options["format"])
    table = findings.comparisons
    lost = options["fail_if_worse"] and table is not None and (table["outcome"] == WORSE).any()
    return _SIGNIFICANT_LOSS if lost else 0


def _request(options: Mapping[str, Any], more_measures: list[str]) -> Request:
    if options["fail_if_worse"] and options["baseline"] is None:
        raise InputError("--fail-if-worse needs a --baseline to be worse than.")
    if options["all_pairs"] and options["baseline"] is not None:
        raise InputError("Choose either --baseline or --all-pairs.")
    single = ("per_query", "explain", "slice", "show")
    asked = sum(bool(options[name]) for name in single) + len(options["curve"] + options["analyse"])
    if options["format"] == "csv" and (options["answers"] or "answers" in options["analyse"]):
        raise InputError("CSV holds one table, and the answers make four. Use JSON, or --excel.")
    if options["format"] == "csv" and asked > 1:
        raise InputError(
            "CSV holds one table: choose one of --per-query, --explain, --slice, --show, a --curve "
            "and an --analyse."
        )
    return Request(
        ks=tuple(parse_ks(options["ks"])),
        measures=tuple(listed(options["measure"])),
        more_measures=tuple(listed(more_measures)),
        preset=options["preset"],
        changes=tuple(split(text, "set", "KEY=VALUE") for text in options["set"]),
        direction=options.get("direction", "rows"),
        beside=tuple(split(text, "beside", "KEY=VALUE") for text in options["beside"]),
        curves=options["curve"],
        max_rank=options["max_rank"] and checked_k(options["max_rank"], "--max-rank"),
        bands=options["bands"],
        ranks=options["per_query"],
        scheduler=options["scheduler"],
    )


def _contest(board: Board, options: Mapping[str, Any]) -> Contest | None:
    """A baseline goes by its system's name, or by its file's."""
    baseline = options["baseline"]
    if baseline is None and not options["all_pairs"]:
        by_default = options["report"] and len(board.systems) > 1 and comparable_measures(board)
        if not by_default:
            return None
        baseline = board.systems[0]
    if baseline not in (None, *board.systems):
        by_file = [
            name
            for name, source in board.sources.items()
            if os.path.normpath(baseline) in (source.name, os.path.basename(source.name))
        ]
        baseline = by_file[0] if len(by_file) == 1 else baseline
    return Contest(baseline, options["test"], options["correction"])


def _explain(
    findings: Findings, wanted: bool, expected: list[tuple[str, str]], progress: Progress | None
) -> None:
    board, preset = findings.board, findings.board.request.preset
    settings: dict[str, Any] = {"progress": progress, **dict(board.request.changes)}
    for row in board.main_rows:
        if wanted:
            table = explain(row.source, board.measures, preset, **settings)
            findings.explanations.append((row, table))
        for measure, value in expected:
            findings.expectations.append(
                (row, expect(row.source, measure, value, preset, **settings))
            )
