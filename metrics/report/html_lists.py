"""Ranked lists and verdicts as HTML."""

from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd

from ..analysis.captions import Caption
from ..analysis.comparison import p_text, signed
from ..analysis.query import NOT_RELEVANT, RELEVANT, UNJUDGED
from ..formatting import counted, shortened
from .comparisons import MARKS

_LONGEST_TEXT = 320
_STATUS = {RELEVANT: ("relevant", "✓"), NOT_RELEVANT: ("other", "✗"), UNJUDGED: ("unjudged", "?")}


def note_list(lines: Sequence[str]) -> str:
    return f'<ul class="notes">{"".join(f"<li>{escape(line)}</li>" for line in lines)}</ul>'


def captioned(name: str, caption: Caption, longest: int = _LONGEST_TEXT) -> str:
    """An item's picture and text, with its id in small print; or else its id."""
    picture = f'<img src="{caption.picture}" alt="">' if caption.picture else ""
    text = shortened(caption.text or "", longest)
    words = f"{escape(text)}<small>{escape(name)}</small>" if text else escape(name)
    return f'<div class="captioned">{picture}<div>{words}</div></div>'


def ranked_list(
    system: str, table: pd.DataFrame, captions: Sequence[Caption], first_rank: int
) -> str:
    """An :func:`excerpt`, with ranks that count from ``first_rank``."""
    rows = [
        (row["top"], _row(row, caption, first_rank - 1))
        for row, caption in zip(table.to_dict("records"), captions, strict=True)
    ]
    top, past = ([row for is_top, row in rows if is_top == wanted] for wanted in (True, False))
    if not top:
        top = ['<tr><td colspan="4" class="words">Nothing was returned.</td></tr>']
    if missed := table.attrs["missed"]:
        more = f"; the first {len(past)}" if missed > len(past) else ""
        title = f"{counted(missed, 'relevant item')} missed{more}"
        past.insert(0, f'<tr><th colspan="4" class="break">{title}</th></tr>')
    return (
        f'<div class="scores list"><table aria-label="{escape(system)}"><thead><tr><th>Rank</th>'
        '<th class="words">Item</th><th>Score</th><th>Judged</th></tr></thead>'
        f"<tbody>{''.join(top + past)}</tbody></table></div>"
    )


def _row(row: dict[Any, Any], caption: Caption, shift: int) -> str:
    kind, sign = _STATUS[row["status"]]
    rank, score = "not ranked", ""
    if not pd.isna(row["rank"]):
        rank = f"{row['rank'] + shift:,}{_move(row)}"
        score = (
            "" if pd.isna(row["score"]) else f"{row['score']:.{0 if row['score'] % 1 == 0 else 4}f}"
        )
        if row["tie_to"] > row["tie_from"]:
            score += f"<small>tie {row['tie_from'] + shift:,}–{row['tie_to'] + shift:,}</small>"
    grade = (
        ""
        if pd.isna(row["grade"]) or not row["grade"]
        else f"<small>grade {row['grade']:g}</small>"
    )
    return (
        f'<tr class="{kind}"><td>{rank}</td><td class="item">{captioned(row["item"], caption)}</td>'
        f'<td>{score}</td><td class="status">{sign} {row["status"]}{grade}</td></tr>'
    )


def _move(row: dict[Any, Any]) -> str:
    """How much higher the item stands here than in the other list."""
    if "other_rank" not in row:
        return ""
    if pd.isna(row["other_rank"]):
        return "<small>only here</small>"
    move = row["other_rank"] - row["rank"]
    return (
        f"<small>{'↑' if move > 0 else '↓'} {abs(move):,}</small>" if move else "<small>=</small>"
    )


def verdict_table(table: pd.DataFrame) -> str:
    """Rows of :func:`compare`: the words first, then the figures."""
    heads = ["Difference", "95% interval", "Wins", "Ties", "Losses", "p"]
    corrected = not table["p_adjusted"].equals(table["p_value"])
    body = []
    for row in table.to_dict("records"):
        interval = (
            "n/a" if pd.isna(row["low"]) else f"{signed(row['low'])} to {signed(row['high'])}"
        )
        counts = (f"{row[name]:,}" for name in ("wins", "ties", "losses"))
        raw = f"<small>{escape(p_text(row['p_value']))} uncorrected</small>" if corrected else ""
        cells = [
            signed(row["difference"]),
            interval,
            *counts,
            escape(p_text(row["p_adjusted"])) + raw,
        ]
        mark = f'<span class="{row["outcome"]}">{MARKS[row["outcome"]]}</span>'
        pair = f"<b>{escape(row['system'])}</b> against {escape(row['baseline'])}"
        words = (
            f'<th scope="row">{mark} {pair}<div class="verdict">{escape(row["verdict"])}</div></th>'
        )
        body.append(f"<tr>{words}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    head = '<th class="words">Is it better?</th>' + "".join(f"<th>{name}</th>" for name in heads)
    return (
        f'<div class="scores verdicts"><table aria-label="comparison"><thead><tr>{head}</tr>'
        f"</thead><tbody>{''.join(body)}</tbody></table></div>"
    )
