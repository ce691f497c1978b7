"""The ``rankscope`` command and its options."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click
from click.core import ParameterSource

from .. import InputError, __version__
from ..conventions import PRESETS, SWITCHES
from ..measures.definitions import DEFINITIONS
from ..measures.names import usage
from . import options
from .figures import paper_options

_BAD_INPUT = 2
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at the usual 700, imports take a sixth longer


class Guarded(click.Command):
    """A command whose bad input ends in one message. Its function returns the exit status."""

    def invoke(self, ctx: click.Context) -> None:
        try:
            ctx.exit(super().invoke(ctx))
        except InputError as error:
            from .output import write_notes

            write_notes([error.note], "Error")
            ctx.exit(_BAD_INPUT)


def _run(module: str, *arguments: object) -> Any:
    """Import a command's module only now, so that --help is quick, and run it."""
    return import_module(f".{module}", __package__).run(*arguments)


class Evaluation(Guarded):
    """Its help lists what can be asked."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from ..analysis.registry import ANALYSES
        from ..sources.variants import VARIANTS

        analyses = [(name, f"Needs {analysis.needs}.") for name, analysis in ANALYSES.items()]
        measures = [(usage(d), d.description) for d in DEFINITIONS.values()]
        switches = [
            (f"{key}={'|'.join(s.meanings) or 'NUMBER'}", f"{s.question}.")
            for key, s in SWITCHES.items()
        ]
        for title, rows in (
            ("Measures (-m)", measures),
            ("Analyses (--analyse)", analyses),
            (
                "Variants (--variant)",
                [(name, variant.meaning) for name, variant in VARIANTS.items()],
            ),
            ("Presets (--preset)", [(name, preset.purpose) for name, preset in PRESETS.items()]),
            ("Conventions (--set, --beside)", switches),
        ):
            with formatter.section(title):
                formatter.write_dl(rows)


class Program(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        """Pipes and files get UTF-8, which holds every id; a terminal gets what it can show."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return super().main(*arguments, **keywords)


def _typed(ctx: click.Context) -> dict[str, str]:
    """Return the flag of each option that the user gave."""
    return {
        str(parameter.name): parameter.opts[0]
        for parameter in ctx.command.params
        if ctx.get_parameter_source(str(parameter.name)) is ParameterSource.COMMANDLINE
    }


def _evaluate(kind: str | None, given: dict[str, Any]) -> Any:
    return _run("evaluation", kind, given, _typed(click.get_current_context()))


@click.group(
    cls=Program,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@options.dashboard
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

    if ctx.invoked_subcommand != "open":
        for flag in _typed(ctx).values():
            click.echo(f"Note: Not used: {flag}, which is for the dashboard.", err=True)


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="PATH...")
@options.cuts
@options.direction()
@options.evaluating
@paper_options
@options.matrices
@options.vectors
@options.gallery
@options.runs
@options.grids
def evaluate(**given: Any) -> Any:
    """Evaluate any files, folder, zip or workspace, as the dashboard would.

    Each file gets its role from its name and content, and a note says which. An option such as
    --truth or --query gives a role outright.
    """
    return _evaluate(None, given)


@main.command("open", cls=Guarded)
@click.argument("files", nargs=-1, metavar="PATH...")
@options.dashboard
@options.cuts
@options.direction()
@options.opening
@options.matrices
@options.vectors
@options.gallery
def open_files(**given: Any) -> Any:
    """Open the dashboard with any files, folder, zip or workspace loaded."""
    return _run("opening", given, click.get_current_context().find_root().params)


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="SCORES...")
@options.matrices
@options.gallery
@options.direction("rows")
@options.cuts
@options.evaluating
@paper_options
@options.grids
def matrix(**given: Any) -> Any:
    """As evaluate, for similarity matrices: a row for each query."""
    return _evaluate("matrix", given)


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="QRELS RUN...")
@options.runs
@options.cuts
@options.evaluating
@paper_options
@options.grids
def runs(**given: Any) -> Any:
    """As evaluate, for runs and their qrels.

    Logs, folders and zips that hold both need no other qrels.
    """
    return _evaluate("runs", given)


@main.command(cls=Evaluation)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.vectors
@options.gallery
@options.direction()
@options.cuts
@options.evaluating
@paper_options
@options.grids
def features(**given: Any) -> Any:
    """As evaluate, for features or hash codes, with labels or pairs."""
    return _evaluate("features", given)


@main.command(cls=Guarded)
@options.one(
    "--output", "FILE", "Write a form for a spreadsheet: .xlsx, or .csv that Excel reads as UTF-8."
)
@options.pooling
def pool(**given: Any) -> Any:
    """List the unjudged pairs as CSV, those that could move the comparison most first.

    With texts, they are added, and an empty grade to fill in.
    """
    return _run("pooling", given)


@main.command(cls=Guarded)
@options.switch("--yes", "Send the pairs without asking first.")
@options.switch("--again", "Also send the pairs that the model refused, or left without a grade.")
@options.pooling
def judge(**given: Any) -> Any:
    """Have a model grade the unjudged pairs, and print its grades as CSV.

    OPENAI_BASE_URL, OPENAI_API_KEY and RANKSCOPE_JUDGE_MODEL say where and which. Each reply is
    stored at once, so the same command goes on where it stopped.
    """
    return _run("model_judging", given)
