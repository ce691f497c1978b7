"""The options that several commands share."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from ..measures.curves import CURVES
from ..ranking.scoring import DISTANCES
from ..settings import DIRECTIONS
from ..statistics.paired import CORRECTIONS, TESTS

Decorator = Callable[[Any], Any]


def _stacked(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def one(flag: str, metavar: str, text: str) -> Decorator:
    return click.option(flag, metavar=metavar, help=text)


def many(flag: str, metavar: str, text: str) -> Decorator:
    return click.option(flag, multiple=True, metavar=metavar, help=text)


def switch(flag: str, text: str) -> Decorator:
    return click.option(flag, is_flag=True, help=text)


def choice(flag: str, values: Iterable[str], text: str, usual: str | None = None) -> Decorator:
    """The first value is the default, unless ``usual`` says how the default is chosen."""
    kind = click.Choice(list(values), case_sensitive=False)
    if usual:
        return click.option(flag, type=kind, help=f"{text}  [default: {usual}]")
    return click.option(flag, type=kind, default=kind.choices[0], show_default=True, help=text)


cuts = click.option(
    "-k",
    "ks",
    metavar="K,K,…",
    help="The cuts of the usual measures.  [default: 10,100 with labels, else 1,5,10]",
)


def direction(usual: str = "both with pairs, else rows") -> Decorator:
    return choice("--direction", DIRECTIONS, "Which side asks. With pairs, both adds rSum.", usual)


_merging = switch("--merge-judgments", "Hold every log against the judgments of all.")
_measures = click.option(
    "-m",
    "--measure",
    multiple=True,
    metavar="MEASURE",
    help="A measure, in place of the usual ones. Repeatable.",
)
_beside = many("--beside", "KEY=VALUE", "Add rows with one convention changed, such as folds=5.")
_baseline = one("--baseline", "NAME", "Compare the other systems with this one.")
_attributes = many("--attributes", "FILE", "A table with a row for each query.")
_answers = many(
    "--answers", "FILE", "Answer scores and latencies by query_id and system, to analyse."
)
_reported = many("--reported", "FILE", "Published figures, to show as rows.")
_max_rank = one("--max-rank", "R", "Where curves end.  [default: the whole ranking]")
_percent = switch("--percent", "Show shares as percentages, except in JSON and CSV.")

dashboard = _stacked(
    click.option(
        "--host",
        metavar="ADDRESS",
        help="Listen here, to share the dashboard.  [default: this machine only]",
    ),
    click.option(
        "--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]"
    ),
    click.option(
        "--data",
        type=click.Path(exists=True, file_okay=False, resolve_path=True),
        help="Let users open the files under this folder, without uploading them.",
    ),
    click.option("--no-browser", is_flag=True, help="Do not open a browser."),
)

matrices = _stacked(
    many("--scores", "FILE", "A matrix, whatever its name suggests."),
    switch("--distances", "Lower values are better."),
    many("--reverse", "FILE", "The matrix for the other direction; one for each matrix."),
)

vectors = _stacked(
    many("--query", "FILE", "Query features or codes. Repeat it for several systems."),
    many(
        "--gallery",
        "FILE",
        "Gallery features or codes. Without it, each query searches the others.",
    ),
    many("--ranked", "FILE", "Top gallery indices for each query, in place of features."),
    choice("--distance", DISTANCES, "How to rank the gallery.", "hamming for codes, else cosine"),
)

gallery = _stacked(
    many("--variant", "NAME", "Add a row for each system scored another way. Repeatable."),
    many(
        "--ranked-by",
        "FILE=NAME",
        "One system's own distance; for a matrix, distances or similarities.",
    ),
    many("--truth", "FILE", "Which columns (gallery items) belong to each row (query)."),
    *(
        many(f"--{side}-{what}", "FILE", f"The {noun} of the {axis}.")
        for what, noun in (("labels", "labels"), ("ids", "ids"), ("cameras", "camera ids"))
        for side, axis in (("query", "queries (rows)"), ("gallery", "gallery (columns)"))
    ),
)

texts = _stacked(
    many("--query-texts", "FILE", "The texts of the queries."),
    click.option(
        "--gallery-texts",
        "--doc-texts",
        "gallery_texts",
        multiple=True,
        metavar="FILE",
        help="The texts of the gallery, or of the documents.",
    ),
)

grids = _stacked(
    one("--pattern", "TEXT", "Name the factors in the paths, as in {dataset}/{method}/{bits}bit."),
    many("--rows", "FACTOR", "A factor to show down the leaderboard. Repeatable."),
    many("--columns", "FACTOR", "A factor to show across it. Those not shown are averaged."),
    many(
        "--only",
        "FACTOR=VALUE,…",
        "Keep only these values of a factor. epoch=best keeps each row's best, and direction=mean "
        "averages the two.",
    ),
    switch("--no-mean", "Leave out the leaderboard's mean over datasets."),
    one("--sides", "A,B", "What the rows and the columns are, such as image,text."),
)

judgments = many("--judgments", "FILE", "Judgments to add to the qrels, such as a graded pool.")

_run_roles = _stacked(
    many("--qrels", "FILE", "The qrels, whatever their name and content suggest."),
    many("--run", "FILE", "A run, likewise. Repeat it for several systems."),
)

runs = _stacked(
    _run_roles,
    judgments,
    _merging,
    one(
        "--fused",
        "FILE",
        "Write the runs' reciprocal-rank fusion; with --analyse weights, the weighted one.",
    ),
)

conventions = _stacked(
    one("--preset", "NAME", "A set of conventions."),
    many("--set", "KEY=VALUE", "Change one convention. Repeatable."),
)

reading = _stacked(
    many("--name", "NAME", "What to call each system, in order."),
    many("--transpose", "FILE", "Read FILE with rows and columns swapped."),
    many("--from-one", "FILE", "The indices in FILE count from 1."),
    many("--unpack-bits", "FILE", "FILE holds 8 bits in each byte."),
    many("--loose-ids", "FILE", "Match the ids of this run whatever their case or folders."),
    many("--header", "FILE=yes|no", "Whether the first row of FILE is a header."),
    many("--id-column", "FILE=yes|no", "Whether the first column of FILE holds ids."),
    many("--unused", "FILE", "A file or array that plays no role, whatever it seems to be."),
    many("--layout", "FILE=pairs|lists|matrix", "How the ground truth in FILE is laid out."),
    many("--grades", "FILE:WORD=N,…", "What each grade that FILE gives in words is worth."),
    one(
        "--chunk-separator", "TEXT", "Cut each result's id here, to hold chunks against documents."
    ),
    many(
        "--column",
        "FILE:ROLE=PATH",
        "The fields, by name, dotted path or number from 1, of the query, doc, rank, score, "
        "distance, grade, label, text, system, results, relevant, question, passage, answer_score "
        "or latency.",
    ),
)

pooling = _stacked(
    click.argument("files", nargs=-1, required=True, metavar="QRELS RUN..."),
    one("--depth", "N", "How far down each run to look.  [default: 10, or 100 with a budget]"),
    one("--budget", "N", "The most pairs to take."),
    switch("--all-queries", "Also take the queries that have no judgment at all."),
    texts,
    judgments,
    conventions,
    reading,
)

evaluating = _stacked(
    _measures,
    conventions,
    _beside,
    many("--expect", "MEASURE=VALUE", "Find the fewest changes that give a number from elsewhere."),
    one("--headline", "MEASURE", "The measure that the verdict and the analyses speak of."),
    switch("--explain", "Show the result under each preset and each single switch."),
    _baseline,
    switch("--all-pairs", "Compare every system with every other."),
    choice("--test", list(TESTS), "The paired test."),
    choice("--correction", list(CORRECTIONS), "For testing several pairs."),
    switch(
        "--fail-if-worse",
        "Exit with 1 on a significant loss to the baseline in any measure, or on a missing query.",
    ),
    many("--max-drop", "MEASURE=VALUE", "Exit with 1 if a mean fell by more from the baseline's."),
    many("--fail-under", "MEASURE=VALUE", "Exit with 1 if a mean is worse than this."),
    one("--save", "FILE", "Write each query's values to a small file, as a later baseline."),
    one("--against", "FILE", "Take such a file as the baseline."),
    switch("--per-query", "Show each query's rank and values."),
    click.option(
        "--analyse",
        multiple=True,
        metavar="NAME[=N]",
        help="Add an analysis, at the largest K. Repeatable.",
    ),
    one("--show", "QUERY", "Show what one query returned."),
    one("--slice", "BY", "Break the means down by class, relevant, or a column of --attributes."),
    _attributes,
    _answers,
    _reported,
    click.option(
        "--curve", multiple=True, type=click.Choice(list(CURVES)), help="Show a curve. Repeatable."
    ),
    _max_rank,
    switch("--bands", "Give curves 95% intervals."),
    choice("--format", ["table", "json", "csv", "markdown", "latex"], "Of the standard output."),
    _percent,
    one("--report", "FILE", "Also write one HTML file that opens offline."),
    one("--note", "TEXT", "Your own paragraph, for the report's first page."),
    many("--queries", "ID,ID", "The queries to picture, in the --report and the --figure."),
    one("--excel", "FILE", "Also write the tables as a workbook."),
    one("--scheduler", "ADDRESS", "Evaluate on a Dask cluster whose workers see the same files."),
    texts,
    reading,
)

# Those of `evaluate` that a page can hold.
opening = _stacked(
    _measures,
    conventions,
    _beside,
    _baseline,
    _percent,
    _max_rank,
    _run_roles,
    judgments,
    _merging,
    _attributes,
    _answers,
    _reported,
    texts,
    reading,
)
