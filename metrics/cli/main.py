"""The ``rankscope`` command and its options."""

import sys
from importlib import import_module
from typing import Any

import click

from ..conventions import PRESETS, SWITCHES
from ..errors import InputError
from ..formatting import printable
from ..measures.definitions import DEFINITIONS
from ..measures.names import RSUM, RSUM_DESCRIPTION, usage
from ..ranking.scoring import DISTANCES
from ..version import __version__
from . import options

_BAD_INPUT = 2


class Guarded(click.Command):
    """A command whose bad input ends in one message. Its function returns the exit status."""

    def invoke(self, ctx: click.Context) -> None:
        try:
            ctx.exit(super().invoke(ctx))
        except InputError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(_BAD_INPUT)


def _run(module: str, *arguments: object) -> Any:
    """Imported only now, so that --help is quick."""
    return import_module(f".{module}", __package__).run(*arguments)


class Evaluation(Guarded):
    """Its help lists what can be asked."""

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
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Let users open the files under this folder, without uploading them.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(__version__, prog_name="rankscope")
@click.pass_context
def main(
    ctx: click.Context, host: str | None, port: int | None, data: str | None, no_browser: bool
) -> None:
    """Evaluate retrieval. With no command, open the dashboard.

    Wherever a FILE goes, FILE:NAME picks one array of several, and FILE:0 one slice of a stack.
    """
    if ctx.invoked_subcommand is None:
        from .dashboard import serve

        sys.exit(serve(host, port, data, no_browser))


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, required=True, metavar="SCORES...")
@click.option("--distances", is_flag=True, help="Lower values are better.")
@options.many("--reverse", "FILE", "The matrix for the other direction; one for each of SCORES.")
@options.gallery
@options.evaluating
def matrix(**given: Any) -> Any:
    """Evaluate similarity matrices: a row for each query."""
    return _run("evaluation", "matrix", given)


@main.command(cls=Evaluation)
@click.argument("qrels")
@click.argument("files", nargs=-1, metavar="RUN...")
@options.run_texts
@options.analyses("fusion", "unjudged")
@options.one("--fused", "FILE", "Write the runs' reciprocal-rank fusion.")
@options.evaluating
def runs(**given: Any) -> Any:
    """Evaluate runs against qrels.

    A log, folder or zip that holds both can stand alone.
    """
    return _run("evaluation", "runs", given)


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.many("--query", "FILE", "Query features or codes. Repeat it for several systems.")
@options.many(
    "--gallery", "FILE", "Gallery features or codes. Without it, each query searches the others."
)
@options.many("--ranked", "FILE", "Top gallery indices for each query, in place of features.")
@options.choice("--distance", list(DISTANCES), "How to rank the gallery.")
@options.gallery
@options.evaluating
def features(**given: Any) -> Any:
    """Evaluate features or hash codes, with labels or pairs.

    Each FILE, bundle, folder or zip given without an option gets its roles from names and shapes.
    """
    return _run("evaluation", "features", given)


@main.command(cls=Guarded)
@options.pooling
def pool(**given: Any) -> Any:
    """List the unjudged pairs as CSV, those that could move the comparison most first.

    With texts, they are added, and an empty grade to fill in.
    """
    return _run("pooling", given)


@main.command(cls=Guarded)
@options.switch("--yes", "Send the pairs without asking first.")
@options.switch("--again", "Also send the pairs whose reply could not be read.")
@options.pooling
def judge(**given: Any) -> Any:
    """Have a model grade the unjudged pairs, and print its grades as CSV.

    OPENAI_BASE_URL, OPENAI_API_KEY and RANKSCOPE_JUDGE_MODEL say where and which. Each reply is
    stored at once, so the same command goes on where it stopped.
    """
    return _run("model_judging", given)
