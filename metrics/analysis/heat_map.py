"""The scores themselves, as a picture with the right answers marked."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..charts.theme import new_figure, plot_text
from ..engine.blocks import Progress
from ..engine.rows import Row
from ..formatting import pluralize, shape_of, shortened
from ..inputs.extras import CLASS, RELEVANT
from ..ragged import Array
from ..results import Results
from ..sources.base import Source
from ..sources.features import Features
from ..sources.scored import ScoredSource
from .definition import Analysis, Finding, FindingTable, Focus
from .score_blocks import Blocks, blocks_of
from .slices import members, useful_slicers

AS_GIVEN, RANK = "as given", "rank"

_MOST_BLOCKS = 500  # on a side
_MOST_CELLS = 125_000
_SAMPLE = (150, 400)
_MOST_DOTS = 3000
_MOST_TICKS = 24
_LETTERS_ACROSS = 105
_WRONG = ((0, "rgba(47,143,208,0)"), (0.5, "rgba(47,143,208,0.3)"), (1, "rgba(20,120,200,1)"))
_RIGHT = ((0, "rgba(0,170,70,0.2)"), (0.5, "rgba(0,170,70,0.5)"), (1, "rgba(0,160,60,1)"))
_DOT = "#00A03C"
_WRITTEN = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.85)", "font": {"color": "#1a1a1a"}}
_MOST_WRITTEN = 12  # rows and columns, whose cells have room for their scores

Window = tuple[int, int, int, int]  # the first row and the one past the last; the same of columns


class _Side(NamedTuple):
    numbers: Array  # of the queries or items, in the order drawn
    groups: Array | None  # the class of each, if they are in order of class

    def cut(self, start: int, stop: int) -> "_Side":
        groups = None if self.groups is None else self.groups[start:stop]
        return _Side(self.numbers[start:stop], groups)


@dataclass(frozen=True, eq=False)
class HeatMap:
    board: Results
    row: Row
    source: ScoredSource
    rows: _Side
    columns: _Side
    window: Window
    whole: tuple[int, int]  # the rows and columns that there are to zoom into
    blocks: Blocks

    @property
    def is_zoomed(self) -> bool:
        return self.window != (0, self.whole[0], 0, self.whole[1])

    @property
    def block_shape(self) -> tuple[int, int]:
        return int(self.blocks.row_edges[1]), int(self.blocks.column_edges[1])

    @property
    def marked(self) -> Array:
        """With labels, nearly every block has some right answer, so it takes half of them."""
        share = self.blocks.relevant
        return share >= 0.5 if self.source.has_labels else share > 0

    def query_at(self, place: int) -> str | None:
        """Return the query that a row of the picture shows, unless it is a block of several."""
        if self.block_shape[0] > 1 or not 0 <= place < len(self.rows.numbers):
            return None
        return str(self.source.query_ids[self.rows.numbers[place]])

    def zoomed(self, rows: tuple[float, float], columns: tuple[float, float]) -> Window:
        """Return the window on the blocks between some places of the picture."""
        bounds: list[int] = []
        edges = self.blocks.row_edges, self.blocks.column_edges
        for ends, side_edges, start in zip((rows, columns), edges, self.window[::2], strict=True):
            first, last = np.clip(np.rint(np.sort(ends)).astype(int), 0, len(side_edges) - 2)
            bounds += [start + int(side_edges[first]), start + int(side_edges[last + 1])]
        return bounds[0], bounds[1], bounds[2], bounds[3]

    def around(self, row: int, column: int) -> Window:
        """Return a twentieth of each side of the picture."""
        down, across = (side / 40 for side in self.blocks.best.shape)
        return self.zoomed((row - down, row + down), (column - across, column + across))

    @property
    def sentence(self) -> str:
        ranks = np.asarray(self.row.result.detail.ranks)
        return (
            f"For {int((ranks == 1).sum()):,} of {pluralize(len(ranks), 'query')}, the top result "
            "is a right answer."
        )

    @property
    def detail(self) -> str:
        full = len(self.source.query_ids), self.source.gallery_size
        said = ["Right answers are green, and the stronger the colour, the better the score."]
        if self.whole != full:
            said.append(f"This is a random sample: {shape_of(self.whole)} of {shape_of(full)}.")
        if self.block_shape != (1, 1):
            rule = "half of them are" if self.source.has_labels else "any is"
            said.append(
                f"Each block has the best of {shape_of(self.block_shape)} scores, and is green if "
                f"{rule} right."
            )
        return " ".join(said)

    def names(self, of_rows: bool) -> list[str]:
        """Return the name of each block's first query or item.

        Its number keeps equal names apart.
        """
        source, captions = self.source, self.board.extras.captions
        side, edges = (self.columns, self.blocks.column_edges)
        if of_rows:
            side, edges = self.rows, self.blocks.row_edges
        numbers = side.numbers[edges[:-1]]
        ids = (source.queries if of_rows else source.gallery).names[numbers].astype(str)
        # An item's text is that of a query in the other direction, and needs no picture.
        texts = captions.of_queries(source if of_rows else source.reversed(), numbers, False)
        names = []
        for number, item_id, (text, _), size in zip(
            numbers, ids, texts, np.diff(edges), strict=True
        ):
            name = shortened(text or item_id, 40)
            name = f"#{number}" if name == str(number) else f"{name} (#{number})"
            names.append(f"{name} and {size - 1:,} more" if size > 1 else name)
        return names

    def figure(self) -> go.Figure:
        best, marked, lower = self.blocks.best, self.marked, self.source.lower_is_better
        y, x = (np.array([*map(plot_text, self.names(of_rows))]) for of_rows in (True, False))
        asks, _, searched = self.row.arrow.partition(" → ")
        figure = new_figure(
            plot_text(searched.capitalize()),
            plot_text(asks.capitalize()),
            showlegend=False,
            margin={"l": 10, "r": 10, "t": 10, "b": 10},
        )
        finite = best[np.isfinite(best)]
        low, high = np.quantile(finite, [0.002, 0.998]) if len(finite) else (0, 1)
        name = self.source.facts().get("distance", "distance" if lower else "score").capitalize()
        # Few right answers would be specks, so they get a dot; many get a colour of their own.
        dotted = not self.source.has_labels and marked.sum() <= _MOST_DOTS
        is_small = max(best.shape) <= _MOST_WRITTEN
        layers = [(~marked, _WRONG, ""), (marked, _RIGHT, " · a right answer")]
        for chosen, scale, remark in layers:
            figure.add_heatmap(
                x=x.tolist(),
                y=y.tolist(),
                z=np.where(chosen, best, np.nan).astype(np.float32),
                zmin=float(low),
                zmax=float(high),
                colorscale=scale,
                reversescale=lower,
                showscale=not remark,
                colorbar={"title": {"text": name}, "thickness": 12, "outlinewidth": 0},
                hoverongaps=False,
                hovertemplate=f"%{{y}}<br>%{{x}}<br><b>%{{z:.4~g}}</b>{remark}<extra></extra>",
            )
        if is_small:
            for (down, across), score in np.ndenumerate(best):
                text = "" if np.isnan(score) else f"{score:.4g}{' ✓' * bool(marked[down, across])}"
                figure.add_annotation(x=across, y=down, text=text, **_WRITTEN)
        elif dotted:
            down, across = np.nonzero(marked)
            dot = {"color": _DOT, "size": float(np.clip(200 / max(best.shape), 3, 9))}
            figure.add_scatter(
                x=x[across].tolist(),
                y=y[down].tolist(),
                mode="markers",
                marker=dot,
                hoverinfo="skip",
            )
        figure.update_xaxes(**_axis(self.columns, self.blocks.column_edges, x, True))
        figure.update_yaxes(**_axis(self.rows, self.blocks.row_edges, y, False))
        figure.update_xaxes(range=[-0.5, len(x) - 0.5])
        return figure.update_yaxes(range=[len(y) - 0.5, -0.5])

    def table(self) -> pd.DataFrame:
        """Return where each row of the picture has its best score."""
        best = self.blocks.best
        sign = -1 if self.source.lower_is_better else 1
        at = np.arange(len(best)), np.nan_to_num(sign * best, nan=-np.inf).argmax(axis=1)
        items = np.array(self.names(False))[at[1]]
        return pd.DataFrame(
            {"query": self.names(True), "item": items, "score": best[at], "right": self.marked[at]}
        )


def _axis(side: _Side, edges: Array, names: Array, is_across: bool) -> dict[str, object]:
    """Ticks name a few rows each, or else the largest classes, or else count."""
    if len(names) <= _MOST_TICKS:
        places = np.arange(len(names))
        texts = [str(name).partition(" (#")[0] for name in names]
    elif side.groups is not None:
        groups, first, sizes = np.unique(
            side.groups[edges[:-1]], return_index=True, return_counts=True
        )
        large = sizes >= len(names) / _MOST_TICKS
        places = (first + sizes // 2)[large]
        # Side by side, a name has only as much room as its class.
        rooms = sizes[large] * _LETTERS_ACROSS // len(names) if is_across else [20] * len(places)
        texts = [
            plot_text(shortened(*name_and_room))
            for name_and_room in zip(groups[large], rooms, strict=True)
        ]
    else:
        places = np.arange(0, len(names), -(-len(names) // 10))
        numbers = side.numbers[edges[places]]
        texts = [f"{number:,}" if (np.diff(numbers) > 0).all() else "" for number in numbers]
    ticks: dict[str, object] = {"tickmode": "array", "tickvals": places.tolist(), "ticktext": texts}
    ticks |= {"tickangle": 0} if len(names) > _MOST_TICKS else {}
    return {"type": "category", "showgrid": False, "zeroline": False, **ticks}


def heat_map(
    board: Results,
    focus: Focus,
    window: Window | None = None,
    progress: Progress | None = None,
) -> HeatMap:
    board = board.with_ranks()
    row = focus.row_of(board)
    source = row.source
    assert isinstance(source, ScoredSource)
    rows, columns = _ordered(board, row, source, focus.by)
    whole = len(rows.numbers), len(columns.numbers)
    if not window or not (window[0] < window[1] <= whole[0] and window[2] < window[3] <= whole[1]):
        window = 0, whole[0], 0, whole[1]
    rows, columns = rows.cut(*window[:2]), columns.cut(*window[2:])
    across = min(len(columns.numbers), _MOST_BLOCKS)
    shape = min(_MOST_CELLS // across, _MOST_BLOCKS), across
    blocks = board.cache.cached(
        source,
        (heat_map, row.conventions, hash(rows.numbers.tobytes()), hash(columns.numbers.tobytes())),
        lambda: blocks_of(source, row.conventions, rows.numbers, columns.numbers, shape, progress),
    )
    return HeatMap(board, row, source, rows, columns, window, whole, blocks)


def _pairs(source: ScoredSource) -> Array | None:
    """Return the right answers as queries over items, unless labels say what is right."""
    if source.truth is None:
        return None
    pairs = np.stack([source.truth.row, source.truth.column])
    return pairs[:: 1 if source.direction == "rows" else -1, (pairs >= 0).all(axis=0)]


def _sample(queries: int, size: int, pairs: Array | None) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    most_rows, most = _SAMPLE
    rows = np.sort(random.permutation(queries)[:most_rows])
    chance = random.random(size)
    if pairs is not None:  # or else it would hold next to no right answers
        right = np.unique(pairs[1, np.isin(pairs[0], rows)])
        chance[right] -= 1
        most = min(max(len(right), most_rows), most)
    return rows, np.sort(np.argsort(chance)[:most])


def _ordered(board: Results, row: Row, source: ScoredSource, by: str) -> tuple[_Side, _Side]:
    """Items follow their queries, so that the right answers stay on the diagonal."""
    queries = len(source.query_ids)
    size = source.gallery_size
    rows, columns = np.arange(queries), np.arange(size)
    pairs = _pairs(source)
    if isinstance(source, Features):
        rows, columns = _sample(queries, size, pairs)
    if by == AS_GIVEN:
        return _Side(rows, None), _Side(columns, None)

    ids = source.query_ids[rows].astype(str)
    detail = row.result.detail
    groups = None
    if by == RANK:
        ranks = pd.Series(detail.ranks, detail.names).fillna(np.inf)
        key = -ranks[~ranks.index.duplicated()].reindex(ids).to_numpy()
    else:
        slices = members(board, row, by)
        slice_of_query = slices[~slices.index.duplicated()].reindex(ids)
        key, groups = (
            slice_of_query.cat.codes.to_numpy(),
            slice_of_query.astype(object).fillna("").to_numpy(dtype=str),
        )
    order = np.argsort(key, kind="stable")
    down = _Side(rows[order], None if groups is None else groups[order])

    if pairs is None:
        item, name = source.classes[1]
        classes = np.zeros(size, dtype=name.dtype)
        classes[item[::-1]] = name[::-1]  # of several labels, the first
        columns = columns[np.argsort(classes[columns], kind="stable")]
        return down, _Side(columns, classes[columns].astype(str))
    place, first = np.full(queries, len(rows)), np.full(size, len(rows))
    place[down.numbers] = np.arange(len(rows))
    np.minimum.at(first, pairs[1], place[pairs[0]])
    columns = columns[np.argsort(first[columns], kind="stable")]
    across = None if down.groups is None else np.append(down.groups, "")[first[columns]]
    return down, _Side(columns, across)


def orders(board: Results, focus: Focus) -> list[str]:
    """Labels come first, since only in their order does a pattern show."""
    slicers = [by for by in useful_slicers(board, focus.row_of(board)) if by != RELEVANT]
    first = [CLASS] if CLASS in slicers else []
    return list(dict.fromkeys([*first, AS_GIVEN, *slicers, RANK]))


def systems_with_a_matrix(board: Results) -> dict[str, Source]:
    sources = board.sources.items()
    return {name: s for name, s in sources if isinstance(s, ScoredSource) and s.has_scores}


def _find(board: Results, focus: Focus, progress: Progress | None) -> Finding:
    drawn = heat_map(board, focus, None, progress)
    headings = {"item": "Item with the best score", "right": "A right answer"}
    table = FindingTable("matrix", drawn.table(), headings=headings)
    return Finding(drawn.sentence, [table], {"matrix": drawn.figure}, detail=drawn.detail)


HEAT_MAP = Analysis(
    "matrix",
    "Matrix",
    "a matrix, or features",
    lambda board: len(systems_with_a_matrix(board)) == len(board.systems),
    _find,
    per=("system", "direction"),
    picks=("by",),
    group_options=orders,
    by_title="Order",
    tab=None,
)
