"""The ``rankscope`` command and its options."""

import sys
from collections.abc import Callable
from typing import Any

import click

from ..conventions import PRESETS, SWITCHES
from ..errors import InputError
from ..measures.curves import CURVES
from ..measures.definitions import DEFINITIONS
from ..measures.names import RSUM, RSUM_DESCRIPTION, usage
from ..phrases import printable
from ..version import __version__

Decorator = Callable[[Any], Any]

_BAD_INPUT = 2


class Evaluation(click.Command):
    """A command whose bad input ends in one message, and whose help lists what can be asked."""

    def invoke(self, ctx: click.Context) -> None:
        from .evaluation import run

        try:
            run(str(self.name), ctx.params)
        except InputError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(_BAD_INPUT)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        measures = [(usage(d), d.description) for d in DEFINITIONS.values()]
        switches = [
            (f"{key}={'|'.join(s.meanings) or 'NUMBER'}", f"{s.question}.")
            for key, s in SWITCHES.items()
        ]
        for title, rows in (
            ("Measures (-m)", [*measures, (RSUM, RSUM_DESCRIPTION)]),
            ("Presets (--preset)", [(name, preset.purpose) for name, preset in PRESETS.items()]),
            ("Conventions (--set, --beside)", switches),
        ):
            with formatter.section(title):
                formatter.write_dl(rows)


def _stacked(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _many(flag: str, metavar: str, text: str) -> Decorator:
    return click.option(flag, multiple=True, metavar=metavar, help=text)


_gallery_options = _stacked(
    click.option(
        "--truth", metavar="FILE", help="Which columns (gallery items) belong to each row (query)."
    ),
    *(
        click.option(f"--{side}-{what}", metavar="FILE", help=f"The {noun} of the {axis}.")
        for what, noun in (("labels", "labels"), ("ids", "ids"), ("cameras", "camera ids"))
        for side, axis in (("query", "queries (rows)"), ("gallery", "gallery (columns)"))
    ),
    click.option(
        "--direction",
        type=click.Choice(["rows", "columns", "both"]),
        default="rows",
        show_default=True,
        help="Which side asks. With pairs, both adds rSum.",
    ),
)

_common_options = _stacked(
    click.option(
        "-k",
        "ks",
        default="1,5,10",
        show_default=True,
        metavar="K,K,…",
        help="The cuts of the usual measures.",
    ),
    click.option(
        "-m",
        "--measure",
        multiple=True,
        metavar="MEASURE",
        help="A measure, in place of the usual ones. Repeatable.",
    ),
    click.option("--preset", metavar="NAME", help="A set of conventions."),
    _many("--set", "KEY=VALUE", "Change one convention. Repeatable."),
    _many("--beside", "KEY=VALUE", "Add rows with one convention changed, such as folds=5."),
    _many(
        "--expect", "MEASURE=VALUE", "Find the fewest changes that give a number from elsewhere."
    ),
    click.option(
        "--explain", is_flag=True, help="Show the result under each preset and each single switch."
    ),
    click.option("--per-query", is_flag=True, help="Show each query's rank and values."),
    click.option(
        "--curve", multiple=True, type=click.Choice(list(CURVES)), help="Show a curve. Repeatable."
    ),
    click.option("--max-rank", metavar="R", help="Where curves end.  [default: the whole ranking]"),
    click.option(
        "--format",
        type=click.Choice(["table", "json", "csv", "markdown", "latex"]),
        default="table",
        show_default=True,
    ),
    _many("--transpose", "FILE", "Read FILE with rows and columns swapped."),
    _many("--from-one", "FILE", "The indices in FILE count from 1."),
    _many("--unpack-bits", "FILE", "FILE holds 8 bits in each byte."),
    _many("--header", "FILE=yes|no", "Whether the first row of FILE is a header."),
    _many("--id-column", "FILE=yes|no", "Whether the first column of FILE holds ids."),
    _many("--layout", "FILE=pairs|lists|matrix", "How the ground truth in FILE is laid out."),
    _many(
        "--column",
        "FILE:ROLE=COLUMN",
        "The column, by name or from 1, of the query, doc, rank, score, distance, grade or label.",
    ),
)


@click.group(
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--host",
    metavar="ADDRESS",
    help="Listen here, to share the dashboard.  [default: this machine only]",
)
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(__version__, prog_name="rankscope")
@click.pass_context
def main(ctx: click.Context, host: str | None, port: int | None, no_browser: bool) -> None:
    """Evaluate retrieval. With no command, open the dashboard.

    Wherever a FILE goes, FILE:NAME picks one array of several, and FILE:0 one slice of a stack.
    """
    if ctx.invoked_subcommand is None:
        from .dashboard import serve

        sys.exit(serve(host, port, no_browser))


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, required=True, metavar="SCORES...")
@click.option("--distances", is_flag=True, help="Lower values are better.")
@_many("--reverse", "FILE", "The matrix for the other direction; one for each of SCORES.")
@_gallery_options
@_common_options
def matrix() -> None:
    """Evaluate similarity matrices: a row for each query."""


@main.command(cls=Evaluation)
@click.argument("qrels")
@click.argument("files", nargs=-1, metavar="RUN...")
@_common_options
def runs() -> None:
    """Evaluate runs against qrels.

    A log, folder or zip that holds both can stand alone.
    """


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@_many("--query", "FILE", "Query features or codes. Repeat it for several systems.")
@_many(
    "--gallery", "FILE", "Gallery features or codes. Without it, each query searches the others."
)
@_many("--ranked", "FILE", "Top gallery indices for each query, in place of features.")
@click.option(
    "--distance",
    type=click.Choice(["cosine", "hamming", "euclidean", "dot"], case_sensitive=False),
    default="cosine",
    show_default=True,
)
@_gallery_options
@_common_options
def features() -> None:
    """Evaluate features or hash codes, with labels or pairs.

    Each FILE, bundle, folder or zip given without an option gets its roles from names and shapes.
    """
