"""Seeded data in the shapes of the public benchmarks. ``scale`` multiplies the work."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

_SEED = 0
_ROWS_AT_ONCE = 5000


def _normal(path: Path, shape: tuple[int, int], random: np.random.Generator) -> NDArray[Any]:
    """Written straight to the file, which may be larger than memory."""
    values = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    for at in range(0, len(values), _ROWS_AT_ONCE):
        random.standard_normal(dtype=np.float32, out=values[at : at + _ROWS_AT_ONCE])
    return values


def coco(folder: Path, scale: int) -> None:
    """Five captions (rows) for each image."""
    random, images = np.random.default_rng(_SEED), round(5000 * scale**0.5)
    scores = _normal(folder / "scores.npy", (5 * images, images), random)
    captions = np.arange(len(scores))
    scores[captions, captions // 5] += 3.3


def marco(folder: Path, scale: int) -> None:
    """1,000 of 8.8 million passages for each query, of which about one is relevant."""
    random, queries, depth = np.random.default_rng(_SEED), 6980, 1000
    options = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    with (folder / "run.txt").open("wb") as run, (folder / "qrels.txt").open("w") as qrels:
        for part in range(scale):
            query = random.choice(1_100_000, queries, replace=False) + part * 1_100_000
            doc = np.array([random.choice(8_841_823, depth, replace=False) for _ in query])
            score = 30 - random.exponential(0.015, doc.shape).cumsum(axis=1)
            columns = {
                "query": query.repeat(depth),
                "filler": pa.repeat("Q0", doc.size),
                "doc": doc.ravel(),
                "rank": np.tile(np.arange(1, depth + 1), queries),
                "score": score.ravel().round(5),
                "name": pa.repeat("bm25", doc.size),
            }
            csv.write_csv(pa.table(columns), run, options)
            for row, name in enumerate(query):
                ranks = np.exp(random.uniform(0, 8, 1 + (random.random() < 0.065))).astype(int)
                for rank in set(ranks):
                    relevant = doc[row, rank - 1] if rank <= depth else 9_000_000 + rank
                    print(name, 0, relevant, 1, file=qrels)


def nus_wide(folder: Path, scale: int) -> None:
    """64-bit codes that follow their 21 labels loosely. A third of all pairs share a label."""
    random = np.random.default_rng(_SEED)
    shares, centres = 0.36 / np.arange(1, 22) ** 0.66, random.standard_normal((21, 64))
    for side, size in (("query", 2100), ("gallery", 193_734 * scale)):
        labels = random.random((size, 21)) < shares
        labels[np.arange(size), random.integers(21, size=size)] |= ~labels.any(axis=1)
        values = labels @ centres + 1.5 * random.standard_normal((size, 64), dtype=np.float32)
        np.save(folder / f"{side}.npy", np.where(values > 0, 1, -1).astype(np.float32))
        np.save(folder / f"{side}_labels.npy", labels.astype(np.uint8))


def dense(folder: Path, scale: int) -> None:
    """512 dimensions, around the centres of 100 classes."""
    random = np.random.default_rng(_SEED)
    centres = 0.3 * random.standard_normal((100, 512), dtype=np.float32)
    for side, size in (("query", 2000), ("gallery", 100_000 * scale)):
        labels = random.integers(100, size=size)
        values = _normal(folder / f"{side}.npy", (size, 512), random)
        for at in range(0, size, _ROWS_AT_ONCE):
            values[at : at + _ROWS_AT_ONCE] += centres[labels[at : at + _ROWS_AT_ONCE]]
        np.save(folder / f"{side}_labels.npy", labels)


def json_run(folder: Path, scale: int) -> None:
    """As BEIR saves it: 1,000 documents for each of 3,000 queries, not in the order of scores."""
    random, depth = np.random.default_rng(_SEED), 1000
    qrels = {}
    with (folder / "run.json").open("w") as run:
        for query in range(3000 * scale):
            docs = [f"doc{n}" for n in random.choice(2_681_468, depth, replace=False)]
            scores = random.normal(0.6, 0.05, depth).astype(np.float32)
            ranks = np.exp(random.uniform(0, 6, 2)).astype(int)
            qrels[f"test{query}"] = {docs[at]: 1 for at in np.argsort(-scores)[ranks - 1]}
            scored = json.dumps(dict(zip(docs, scores.tolist(), strict=True)))
            run.write(f'{", " if query else "{"}"test{query}": {scored}')
        run.write("}")
    (folder / "qrels.json").write_text(json.dumps(qrels))
