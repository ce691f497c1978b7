"""Carry out an evaluating command."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from .. import InputError, expect, explain
from ..analysis.layout import Layout
from ..engine.blocks import Progress
from ..engine.saved import as_saved
from ..inputs.choices import settings_of
from ..inputs.description import Inputs
from ..measures.names import listed
from ..notes import Note
from ..report import export
from ..report.document import html_document
from ..report.query_view import ranking_table
from ..report.recipe import wording
from ..report.report import Report, usual_comparison
from ..report.saving import check_outputs, save
from ..report.view import View, comparison_of, layout_of, measure_of, view_of
from ..results import Results, results_of
from ..settings import Comparison, Settings
from .figures import for_paper
from .gate import checked, gate_of, saved_at
from .inputs import comma_separated, settings_from_flags, spec_of, split
from .output import progress_bar, write

_GATE_FAILED = 1
_OUTPUTS = ("report", "excel", "fused", "figure", "save")
# Options that act only along with one of some others.
_COMPANIONS = {
    "max_rank": ("curve", "report", "figure"),
    "bands": ("curve", "report", "figure"),
    "attributes": ("slice", "report", "excel"),
    "query_texts": ("show", "slice", "report", "figure"),
    "gallery_texts": ("show", "report", "figure", "analyse"),
    "queries": ("figure", "report"),
    "note": ("report",),
    "test": ("baseline", "all_pairs", "against", "report"),
    "correction": ("baseline", "all_pairs", "against", "report"),
}


def run(kind: str | None, options: Mapping[str, Any], typed: Mapping[str, str]) -> int:
    """What is not said is as in the dashboard, or as it was saved. Returns the exit status.

    ``typed`` has the flag of each option that the user gave.
    """
    expected = [split(text, "expect", "MEASURE=VALUE") for text in options["expect"]]
    saved = saved_at(options["against"])
    gate = gate_of(options, saved)
    headline = [options["headline"]] if options["headline"] else []
    settings = _settings(options, [*dict(expected), *gate.max_drops, *gate.floors, *headline])
    if saved and {"measure", "ks"} & set(typed):
        settings = replace(settings, measures=tuple(map(saved.label_for, settings.measures)))
    elif saved:
        settings = replace(settings, measures=tuple(saved.rows[0].result.means))
    with progress_bar("Reading"):
        spec = spec_of(kind, options)
        inputs = spec.inputs
        check_outputs(filter(None, map(options.get, _OUTPUTS)), inputs)
        if saved:  # which only --save may replace
            others = filter(None, (options.get(name) for name in _OUTPUTS if name != "save"))
            check_outputs(others, Inputs(inputs.kind, (), paths=(options["against"],)))
        sources = inputs.sources()
    of_the_command = {"direction": "rows"} if kind == "matrix" else {}
    usual = settings_of({**of_the_command, **spec.choices}, sources)
    if saved:
        usual = saved.settings_for(sources.values()).over(usual)
    settings = settings.over(usual)
    with progress_bar("Evaluating") as progress:
        board = results_of(sources, settings, inputs, progress=progress)
        notes = list(_idle_options(options, typed, inputs))
        view = _view(board, options, typed, spec.choices)
        report = for_paper(_report(board, view, options, expected, notes, progress), options)
        if outcome := checked(board, gate, saved, report, options):
            report = outcome.added_to(report, options["format"])
        failed = bool(outcome and outcome.failures)
        if (path := options["save"]) and failed:
            report.more_notes.append(Note.warning(f"{path} was not written, as the gate failed."))
        elif path:
            save(path, as_saved(board.main_rows), inputs)
        if path := options["report"]:
            save(path, html_document(report), inputs)
        if path := options["excel"]:
            save(path, report.as_excel(), inputs)
        if path := options.get("fused"):
            asked = {asked_for.partition("=")[0]: asked_for for asked_for in report.view.analyses}
            way = asked.get("weights") or asked.get("fusion") or "fusion"
            finding = report.finding(way)
            ((name, fused),) = finding.runs.items()
            save(path, export.to_trec(fused(), name), inputs)
        report.tables()  # while there is a bar to show how far it is
    write(report, options["format"], outcome)
    return _GATE_FAILED if failed else 0


def _analyses(options: Mapping[str, Any]) -> tuple[str, ...]:
    implied = {"answers": options["answers"], "slices": options["slice"]}
    return tuple(dict.fromkeys([*options["analyse"], *(name for name in implied if implied[name])]))


def _settings(options: Mapping[str, Any], more_measures: list[str]) -> Settings:
    if options["all_pairs"] and options["baseline"] is not None:
        raise InputError("Choose either --baseline or --all-pairs.")
    if options["format"] == "csv" and "answers" in _analyses(options):
        raise InputError("CSV holds one table, and the answers make four. Use JSON, or --excel.")
    if options["format"] == "csv" and _tables_asked(options) > 1:
        raise InputError(
            "CSV holds one table: choose one of --per-query, --explain, --slice, --show, a --curve "
            "and an --analyse."
        )
    return replace(
        settings_from_flags(options),
        more_measures=tuple(listed(more_measures)),
        pattern=options["pattern"] or "",
        sides=comma_separated([options["sides"] or ""]),
        curves=options["curve"],
        bands=options["bands"],
        ranks=options["per_query"],
        scheduler=options["scheduler"],
    )


def _tables_asked(options: Mapping[str, Any]) -> int:
    single = sum(bool(options[name]) for name in ("per_query", "explain", "show"))
    return single + len(options["curve"]) + len(_analyses(options))


def _idle_options(
    options: Mapping[str, Any], typed: Mapping[str, str], inputs: Inputs
) -> Iterator[Note]:
    for name, companions in _COMPANIONS.items():
        if name in typed and not any(other in typed for other in companions):
            needed = f"--{companions[0].replace('_', '-')}"
            yield Note(f"Not used: {typed[name]}, which acts along with {needed}.")
    if "ks" in typed and "measure" in typed and not {"analyse", "show", "answers"} & set(typed):
        yield Note("Not used: -k, since -m names each measure with its own cut.")
    if options["format"] == "csv" and _tables_asked(options):
        for name in ("baseline", "all_pairs"):
            if name in typed and not options["slice"]:
                yield Note.warning(
                    f"Not shown: the comparisons of {typed[name]}, as CSV holds one table. JSON "
                    "and --excel hold them all."
                )
    if "distance" in typed and not inputs.usual_distances:
        yield Note("Not used: --distance, as these are ranked already.")


def _view(
    board: Results, options: Mapping[str, Any], typed: Collection[str], choices: Mapping[str, str]
) -> View:
    """What no flag says is as a workspace has it."""
    layout = _layout(board, options, choices)
    measure = measure_of(choices, board) if "measure" in choices else ""
    method = {key: options[key] for key in ("test", "correction") if key in typed}
    return View(
        _comparison(board, options, method, layout, choices),
        layout,
        measure=listed(options["headline"])[0] if options["headline"] else measure,
        analyses=_analyses(options),
        slice_by=options["slice"] or "",
        percent=options["percent"] or choices.get("percent") == "1",
        digits=options["digits"],
        queries=tuple(dict.fromkeys(filter(None, comma_separated(options["queries"])))),
        note=options["note"] or choices.get("note", ""),
        choices=choices,
    )


def _report(
    board: Results,
    view: View,
    options: Mapping[str, Any],
    expected: list[tuple[str, str]],
    notes: list[Note],
    progress: Progress | None,
) -> Report:
    keywords: dict[str, Any] = {"preset": board.settings.preset, **dict(board.settings.changes)}
    keywords["progress"] = progress
    shown = options["show"]
    return Report(
        board,
        view,
        more_notes=notes,
        more_tables={} if shown is None else {"ranking": ranking_table(board, shown)},
        explanations=[
            (row, explain(row.source, board.measures, **keywords))
            for row in board.main_rows
            if options["explain"]
        ],
        expectations=[
            (row, expect(row.source, measure, value, **keywords))
            for row in board.main_rows
            for measure, value in expected
        ],
        wording=wording,
        progress=progress,
    )


def _layout(
    board: Results, options: Mapping[str, Any], choices: Mapping[str, str]
) -> Layout | None:
    """What no flag says of the leaderboard is as a workspace has it."""
    asked = any(options[name] for name in ("rows", "columns", "only"))
    if not (board.is_grid or asked):
        return None
    pairs = (split(text, "only", "FACTOR=VALUE,…") for text in options["only"])
    only = [(name, comma_separated([values])) for name, values in pairs]
    averaged = ("direction", ("mean",))
    baseline = None if options["against"] else options["baseline"]
    said: dict[str, Any] = {
        "rows": comma_separated(options["rows"]),
        "columns": comma_separated(options["columns"]),
        "measures": board.settings.measures if options["measure"] else (),
        "only": tuple(pair for pair in only if pair != averaged),
        "baseline": baseline and _system_named(board, baseline),
        "average_directions": averaged in only,
        "picked_on": options["headline"] and listed(options["headline"])[0],
    }
    stored = layout_of(choices, board) if choices else Layout()
    if options["measure"]:
        stored = replace(stored, picked_on="")
    layout = replace(stored, **{key: value for key, value in said.items() if value})
    return replace(layout, mean_over_datasets=False) if options["no_mean"] else layout


def _system_named(board: Results, name: str) -> str:
    """A system goes by its own name, or by its file's."""
    by_file = [
        system
        for system, source in board.sources.items()
        if os.path.normpath(name) in (source.name, os.path.basename(source.name))
    ]
    return by_file[0] if name not in board.systems and len(by_file) == 1 else board.name_of(name)


def _comparison(
    board: Results,
    options: Mapping[str, Any],
    method: Mapping[str, str],
    layout: Layout | None,
    choices: Mapping[str, str],
) -> Comparison | None:
    """``method`` has the test and the correction, as far as flags name them."""
    baseline = options["baseline"]
    if options["against"]:
        return None
    if baseline is None and not options["all_pairs"]:
        if options["report"] and choices and not layout:
            stored = view_of(choices, board).comparison
            return stored and replace(stored, **method)
        usual = usual_comparison(board) if options["report"] else None
        if layout and usual and usual == replace(usual, **method):
            return None  # the report holds the leaderboard's rows against its first
        return usual and replace(usual, **method)
    baseline = baseline and _system_named(board, baseline)
    names = {name for row in board.rows for name in (row.system, row.factors["system"])}
    if (
        layout
        and baseline
        and baseline not in names
        and not (options["fail_if_worse"] or options["max_drop"])
    ):
        return None  # a whole row of the leaderboard, which marks the differences itself
    return replace(comparison_of(choices, board), baseline=baseline, **method)
