"""The overlap and the fusion of a scoreboard's systems."""

from dataclasses import replace

import pandas as pd

from ..analysis.likeness import fuse, overlap
from ..engine.blocks import Progress, share_of
from ..io.opening import part_of
from ..io.parts import Part
from ..sources.run import Run
from .board import Board

FUSED = "fused"


def overlaps(board: Board, direction: str, progress: Progress | None = None) -> pd.DataFrame:
    """A row for each pair, and a column for each K."""
    rows, ks = board.rows_in(direction), board.request.ks
    sources, settings = {name: row.source for name, row in rows.items()}, board.rows[0].settings

    def find() -> pd.DataFrame:
        tables = [
            overlap(sources, k, progress=share_of(progress, at, len(ks)), **settings)
            for at, k in enumerate(ks)
        ]
        shares = {f"Overlap@{k}": table["overlap"] for k, table in zip(ks, tables, strict=True)}
        return tables[0].drop(columns="overlap").assign(**shares)

    return board.remembered(("overlap", direction, ks), find)


def with_fusion(board: Board) -> tuple[Board, pd.DataFrame]:
    """The board of runs with their fusion as a last system, and the fused run."""
    first = board.rows[0]

    def find() -> tuple[Run, pd.DataFrame]:
        run = fuse(board.sources, **first.settings)
        assert isinstance(first.source, Run)
        return Run(part_of(run, FUSED), Part(FUSED, first.source.qrels)), run

    source, run = board.remembered(FUSED, find)
    name = FUSED + "'" * any(system == FUSED for system in board.systems)
    return Board({**board.sources, name: source}, replace(board.request, curves=())), run
