"""Write a sheet for a terminal, or as HTML, Markdown or LaTeX. Users' text stays text in each."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from ..analysis.comparison import BETTER, WORSE, p_text, signed
from ..analysis.reported import marked
from ..charts.theme import code_point
from ..formatting import ordinal, pluralize, preview_list, printable, shortened
from .sheet import Entry, Sheet

_TEMPLATES = Path(__file__).with_name("templates")
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    '"': "''",
    "→": r"$\rightarrow$",
    "×": r"$\times$",
    "–": "--",
    "▲": r"$\uparrow$",
    "▼": r"$\downarrow$",
    "●": r"$\bullet$",
}
# Those of pylatexenc's signs that need no package. A test compiles each of them.
_PLAIN_SIGNS = re.compile(
    "(?![«»ÐÞðþĄąĐđĘęĮįŉŊŋŲųΐ])"
    "[\xa0-žΆ-ώϑϕϖϱϵ‐‒-―‘’“”†-•…‰′″⁰-ₜ€℃ℓ№™←-↙↦⇐-⇕∀∂∃∆∇-∉∏-∓∗-√∝∞∠∣∥∧-∫∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕-⊙⊤⊥⋅⋆△▽○⟨⟩⟵-⟺]"
)
_LATEX_MARKS = {BETTER: r"\rlap{$^\uparrow$}", WORSE: r"\rlap{$^\downarrow$}"}


@cache
def macros(template: str) -> Any:
    """Return a template's macros, which escape whatever they are given."""

    def one_line(name: str) -> str:
        return "".join(map(str.strip, (_TEMPLATES / name).read_text("utf-8").splitlines()))

    jinja = Environment(loader=FunctionLoader(one_line), autoescape=True, undefined=StrictUndefined)
    jinja.filters |= {"count": "{:,}".format, "pluralize": pluralize, "shortened": shortened}
    jinja.filters |= {"ordinal": ordinal, "signed": signed, "p": p_text}
    jinja.tests |= {"missing": pd.isna}
    return jinja.get_template(f"{template}.html").module


def table_style() -> Markup:
    sheets = (_TEMPLATES / name for name in ("tables.css", "gallery.css"))
    return Markup("".join(path.read_text("utf-8") for path in sheets))


def to_html(sheet: Sheet, name: str, css_class: str = "") -> Markup:
    return Markup(macros("sheet").sheet(sheet, name, css_class))


def to_text(sheet: Sheet) -> str:
    """A star marks the best. A group's title stands above each of its columns."""
    from rich.cells import cell_len  # many signs are twice as wide as a letter

    def cell(entry: Entry) -> str:
        spread = entry.deviation and f"± {entry.deviation}"
        text = marked(entry.text) if entry.is_reported else entry.text
        return " ".join(filter(None, ["*" if entry.best else "", text, spread, entry.mark]))

    depth = max(len(column.titles) for column in sheet.columns)
    texts = []
    for at, column in enumerate(sheet.columns):
        titles = [""] * (depth - len(column.titles)) + [*column.titles]
        entries = [*map(Entry, titles), *map(itemgetter(at), sheet.rows)]
        written = {entry: printable(cell(entry)) for entry in set(entries)}
        lengths = {text: cell_len(text) for text in written.values()}
        width = max(lengths.values())
        indent = " " if at else ""
        for entry, text in written.items():
            blank = " " * (width - lengths[text])
            written[entry] = indent + (text + blank if column.align == "l" else blank + text)
        lines = [*map(written.__getitem__, entries)]
        lines.insert(depth, "-" * (len(indent) + width))
        texts.append(lines)
    whole = io.StringIO()  # as `join` would hold millions of lines apart
    whole.writelines(f"{' '.join(line).rstrip()}\n" for line in zip(*texts, strict=True))
    return whole.getvalue()[:-1]


def _latex_sign(sign: str) -> str | None:
    if sign.isascii() or sign in _LATEX:
        return _LATEX.get(sign, sign)
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    code = _PLAIN_SIGNS.match(sign) and get_builtin_uni2latex_dict().get(ord(sign))
    return f"{{{code}}}" if code else None


def _signs(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))  # macOS keeps accents apart in paths


def latex_text(text: str) -> str:
    """A sign that plain pdflatex has no letter for is given by its code number."""
    return "".join(_latex_sign(sign) or f"{{{code_point(sign)}}}" for sign in _signs(text))


def _beyond_latex(sheet: Sheet) -> list[str]:
    titles = (title for column in sheet.columns for title in column.titles)
    text = " ".join([*titles, *(entry.text for row in sheet.rows for entry in row)])
    return [sign for sign in dict.fromkeys(_signs(text)) if not _latex_sign(sign)]


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$!]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))


def to_latex(sheet: Sheet) -> str:
    def line(cells: Iterator[str]) -> str:
        return " & ".join(cells) + r" \\"

    def heading(title: str, span: int) -> str:
        return rf"\multicolumn{{{span}}}{{c}}{{{latex_text(title)}}}" if title else _empty(span)

    def cell(entry: Entry) -> str:
        text = rf"\textbf{{{latex_text(entry.text)}}}" if entry.best else latex_text(entry.text)
        spread = entry.deviation and rf"{{\scriptsize\,$\pm$\,{entry.deviation}}}"
        dagger = r"$^\dagger$" if entry.is_reported else ""
        return text + dagger + spread + _LATEX_MARKS.get(entry.outcome, "")

    lines = [rf"\begin{{tabular}}{{{''.join(c.align for c in sheet.columns)}}}", r"\toprule"]
    *groups, lowest = sheet.levels()
    for level in groups:
        rules = []
        start = 1
        for title, span in level:
            rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] if title else []
            start += span
        lines += [line(heading(*group) for group in level), " ".join(rules)]
    lines += [line(latex_text(title) for title, _ in lowest), r"\midrule"]
    for starts, row in sheet.body():
        lines += [*([r"\addlinespace"] if starts else []), line(map(cell, row))]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _empty(span: int) -> str:
    return " & ".join([""] * span)


def to_markdown(sheet: Sheet) -> str:
    """Markdown has one row of headings and no spans, so the lower headings are rows in bold."""

    def cell(entry: Entry) -> str:
        text = markdown_text(marked(entry.text) if entry.is_reported else entry.text)
        text = f"**{text}**" if entry.best and text else text
        spread = entry.deviation and f" ± {entry.deviation}"
        return text + spread + entry.mark

    first, *lower = (
        [text for title, span in level for text in (title, *[""] * (span - 1))]
        for level in sheet.levels()
    )
    rows = [
        [*map(markdown_text, first)],
        [":--" if column.align == "l" else "--:" for column in sheet.columns],
        *([cell(Entry(title, best=True)) for title in level] for level in lower),
        *([*map(cell, row)] for _, row in sheet.body()),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


WRITERS: dict[str, Callable[[Sheet], str]] = {"latex": to_latex, "markdown": to_markdown}
MARK_WORDS = {"latex": "Up and down arrows", "markdown": "▲ and ▼"}
REPORTED_WORDS = {"latex": "Reported rows, with a dagger,", "markdown": "Reported rows"}


def with_legend(sheet: Sheet, form: str, legend: Sequence[str], signature: str) -> str:
    if form == "latex":
        if signs := _beyond_latex(sheet):
            legend = [*legend, f"pdflatex has no {preview_list(signs)}, so code numbers stand in."]
        comments = (f"% {printable(line)}" for line in (*legend, signature))
        return "\n".join([to_latex(sheet), *comments])
    words = markdown_text(" ".join(legend))
    return "\n\n".join(filter(None, [to_markdown(sheet), words, f"`{signature}`"]))
