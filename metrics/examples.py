"""Small synthetic examples, one for each kind of input. They are seeded, and no model's output."""

import io
import json
from collections.abc import Iterable

import numpy as np

from .ragged import Array
from .reading.files import File

_SEED = 7


def example_files(kind: str) -> list[File]:
    make = {"matrix": _matrices, "runs": _runs, "features": _codes}[kind]
    return make(np.random.default_rng(_SEED))


def _matrices(random: np.random.Generator) -> list[File]:
    """100 images against 500 captions, at two levels of noise."""
    images = random.normal(size=(100, 32))
    files = []
    for name, noise in (("synthetic-low-noise", 2.1), ("synthetic-high-noise", 2.7)):
        captions = np.repeat(images, 5, axis=0) + random.normal(size=(500, 32)) * noise
        left, right = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (images, captions))
        files.append(_npy(f"{name}.npy", (left @ right.T).astype(np.float32)))
    truth = np.arange(500).reshape(100, 5).tolist()
    return [*files, File("truth.json", json.dumps(truth).encode())]


def _runs(random: np.random.Generator) -> list[File]:
    """50 queries with graded judgments on 300 documents, two of them with nothing relevant."""
    grades = random.choice(4, size=(50, 300), p=[0.975, 0.013, 0.008, 0.004])
    grades[[16, 33]] = 0
    judged = (grades > 0) | (random.random(grades.shape) < 0.1)
    files = [
        _text("qrels.txt", (f"q{q + 1} 0 d{d + 1} {grades[q, d]}" for q, d in np.argwhere(judged)))
    ]
    for name, signal in (("synthetic-strong", 1.2), ("synthetic-weak", 0.8)):
        scores = signal * (np.sqrt(grades) + (grades > 0)) + random.normal(size=grades.shape)
        lines = (
            f"q{query + 1} Q0 d{doc + 1} {rank} {row[doc]:.6f} {name}"
            for query, row in enumerate(scores)
            for rank, doc in enumerate(np.argsort(-row)[:100], 1)
        )
        files.append(_text(f"{name}.run", lines))
    return files


def _codes(random: np.random.Generator) -> list[File]:
    """Random-projection codes of 16, 32 and 64 bits for points around 10 class centres."""
    centres, planes = random.normal(size=(10, 48)), random.normal(size=(48, 64))
    files = []
    for side, size in (("query", 100), ("gallery", 2000)):
        labels = random.integers(10, size=size)
        codes = np.where((centres[labels] + random.normal(size=(size, 48))) @ planes >= 0, 1, -1)
        files += [
            _npy(f"{side}_synthetic_{n}-bit.npy", codes[:, :n].astype(np.int8))
            for n in (16, 32, 64)
        ]
        files.append(_npy(f"{side}_labels.npy", labels))
    return files


def _npy(name: str, values: Array) -> File:
    stream = io.BytesIO()
    np.save(stream, values)
    return File(name, stream.getvalue())


def _text(name: str, lines: Iterable[str]) -> File:
    return File(name, "".join(f"{line}\n" for line in lines).encode())
