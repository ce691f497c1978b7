"""A table with grouped headings, described once, and written as LaTeX (booktabs) or Markdown."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from ..analysis.comparison import BETTER, WORSE
from ..charts.theme import code_point
from ..formatting import preview_list, printable
from .export import Cells, numeric_columns
from .html import MARKS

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


class Entry(NamedTuple):
    text: str
    deviation: str = ""
    best: bool = False
    outcome: str = ""


class Column(NamedTuple):
    titles: Sequence[str]  # from the widest group down to its own
    align: str = "r"


@dataclass(frozen=True)
class Sheet:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Entry]]
    grouping: int = 0  # the first columns, in which a name is not repeated down its group

    def levels(self) -> Iterator[list[tuple[str, int]]]:
        """Each row of headings, as titles with the number of columns under each."""
        depth = max(len(column.titles) for column in self.columns)
        padded = [[""] * (depth - len(titles)) + list(titles) for titles, _ in self.columns]
        for level in range(1, depth):
            groups = groupby(titles[:level] for titles in padded)
            yield [(above[-1], len(list(members))) for above, members in groups]
        yield [(titles[-1], 1) for titles in padded]

    def body(self) -> Iterator[tuple[bool, list[Entry]]]:
        """Each row, and whether a new group starts with it."""
        before: Sequence[Entry] = ()
        for row in self.rows:
            same = sum(row[: n + 1] == before[: n + 1] for n in range(self.grouping))
            yield bool(self.grouping and before and not same), [Entry("")] * same + [*row[same:]]
            before = row


def frame_sheet(table: pd.DataFrame, cells: Cells) -> Sheet:
    aligns = ["r" if is_number else "l" for is_number in numeric_columns(table)]
    columns = [Column([str(name)], align) for name, align in zip(table, aligns, strict=True)]
    return Sheet(columns, [[Entry(text) for text in row] for row in cells])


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
        return text + spread + _LATEX_MARKS.get(entry.outcome, "")

    lines = [rf"\begin{{tabular}}{{{''.join(align for _, align in sheet.columns)}}}", r"\toprule"]
    *groups, own = sheet.levels()
    for level in groups:
        rules, start = [], 1
        for title, span in level:
            rules += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] if title else []
            start += span
        lines += [line(heading(*group) for group in level), " ".join(rules)]
    lines += [line(latex_text(title) for title, _ in own), r"\midrule"]
    for starts, row in sheet.body():
        lines += [*([r"\addlinespace"] if starts else []), line(map(cell, row))]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _empty(span: int) -> str:
    return " & ".join([""] * span)


def to_markdown(sheet: Sheet) -> str:
    """Markdown has one row of headings and no spans, so the lower headings are rows in bold."""

    def cell(entry: Entry) -> str:
        text = markdown_text(entry.text)
        text = f"**{text}**" if entry.best and text else text
        spread = entry.deviation and f" ± {entry.deviation}"
        return text + spread + (MARKS[entry.outcome] if entry.outcome in _LATEX_MARKS else "")

    first, *lower = (
        [text for title, span in level for text in (title, *[""] * (span - 1))]
        for level in sheet.levels()
    )
    rows = [
        [*map(markdown_text, first)],
        [":--" if align == "l" else "--:" for _, align in sheet.columns],
        *([cell(Entry(title, best=True)) for title in level] for level in lower),
        *([*map(cell, row)] for _, row in sheet.body()),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


WRITERS: dict[str, Callable[[Sheet], str]] = {"latex": to_latex, "markdown": to_markdown}
MARK_WORDS = {"latex": "Up and down arrows", "markdown": "▲ and ▼"}


def with_legend(sheet: Sheet, form: str, legend: Sequence[str], signature: str) -> str:
    if form == "latex":
        if signs := _beyond_latex(sheet):
            legend = [*legend, f"pdflatex has no {preview_list(signs)}, so code numbers stand in."]
        comments = (f"% {printable(line)}" for line in (*legend, signature))
        return "\n".join([to_latex(sheet), *comments])
    words = markdown_text(" ".join(legend))
    return "\n\n".join(filter(None, [to_markdown(sheet), words, f"`{signature}`"]))
